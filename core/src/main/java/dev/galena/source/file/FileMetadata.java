package dev.galena.source.file;

/** What inspecting a file's content has shown. */
public record FileMetadata(FileLayout layout, long rows) {}
