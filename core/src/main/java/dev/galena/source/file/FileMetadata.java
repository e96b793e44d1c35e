package dev.galena.source.file;

/** The result of inspecting a file's content. */
public record FileMetadata(FileLayout layout, long rows) {}
