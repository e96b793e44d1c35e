package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.source.FileBatches;
import dev.galena.source.MetadataCache;
import dev.galena.source.SourceFile;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * Turns hashed files into {@link DataFile}s. It has their format inspect the contents that it has not seen, and caches
 * the results by content, so that a renamed or touched file is not inspected again. Not thread-safe.
 */
final class FileMetadataLoader {
    private final FileContext context;
    private final TableDefinition.FileSet definition;
    private final Path copyFolder;
    private final Map<FileFormat, FileFormat.Inspector> inspectors = new HashMap<>();
    private final MetadataCache<CachedFileMetadata> files;
    private final MetadataCache<FileLayout> layouts;

    /**
     * A file that is ready to be inspected.
     *
     * @param content see {@link FileFormat.Inspector#contentKey}
     */
    record HashedFile(
            DirectoryWalker.ListedFile found, SourceFile source, FileFormat.Inspector inspector, String content) {}

    FileMetadataLoader(FileContext context, String owner, TableDefinition.FileSet definition) {
        this.context = context;
        this.definition = definition;
        copyFolder = context.source().cacheFolder().resolve(Digests.name(owner));
        files = new MetadataCache<>(context.metadataStore(), "files", owner, CachedFileMetadata.class);
        layouts = new MetadataCache<>(context.metadataStore(), "layouts", owner, FileLayout.class);
    }

    /** The inspector for a file's format. Fails if neither the model nor the file's name gives the format. */
    FileFormat.Inspector inspector(DirectoryWalker.ListedFile file) {
        return inspectors.computeIfAbsent(
                definition.format().map(FileFormats::of).orElseGet(() -> FileFormats.byExtension(file.location())),
                format -> format.inspector(context, definition, copyFolder));
    }

    HashedFile prepare(DirectoryWalker.ListedFile found, SourceFile listed) {
        FileFormat.Inspector inspector = inspector(found);
        String content = inspector.contentKey(listed);
        return new HashedFile(found, inspector.decode(listed, content), inspector, content);
    }

    /** Inspects those of the files that are not cached. If that fails, it halves the list to find the files at fault. */
    void load(List<HashedFile> hashed, BiConsumer<DirectoryWalker.ListedFile, GalenaException> failed) {
        try {
            Map<String, HashedFile> unseen = new LinkedHashMap<>();
            hashed.stream()
                    .filter(file -> cached(file).isEmpty())
                    .forEach(file -> unseen.putIfAbsent(file.content(), file));
            FileBatches.group(unseen.values(), HashedFile::inspector).forEach(this::inspect);
        } catch (GalenaException fault) {
            if (!UnreadableFile.isAboutOneFile(fault)) {
                throw fault;
            }
            if (hashed.size() == 1) {
                failed.accept(hashed.get(0).found(), fault);
            } else {
                load(hashed.subList(0, hashed.size() / 2), failed);
                load(hashed.subList(hashed.size() / 2, hashed.size()), failed);
            }
        }
    }

    private void inspect(FileFormat.Inspector inspector, List<HashedFile> unseen) {
        List<SourceFile> sources = unseen.stream().map(HashedFile::source).toList();
        Map<SourceFile, FileMetadata> inspected;
        try {
            inspected = inspector.inspect(sources);
        } catch (GalenaException fault) {
            context.contents().requireUnchanged(sources);
            throw fault;
        }
        context.contents().requireUnchanged(sources);
        Map<FileLayout, String> layoutKeys = new HashMap<>();
        Map<String, CachedFileMetadata> entries = new HashMap<>();
        for (HashedFile file : unseen) {
            FileMetadata metadata = Objects.requireNonNull(inspected.get(file.source()));
            String layoutKey = layoutKeys.computeIfAbsent(metadata.layout(), layout -> Digests.name(layout.toString()));
            boolean decoded = metadata.layout().columns().stream()
                    .anyMatch(column -> column.decoding().isPresent());
            Optional<String> zone = decoded ? Optional.of(context.model().zone().getId()) : Optional.empty();
            entries.put(file.content(), new CachedFileMetadata(layoutKey, metadata.rows(), zone));
        }
        layouts.putAll(
                layoutKeys.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey)));
        files.putAll(entries);
    }

    private Optional<FileMetadata> cached(HashedFile file) {
        return files.find(file.content())
                .filter(entry ->
                        entry.zone().map(context.model().zone().getId()::equals).orElse(true))
                .flatMap(entry -> layouts.find(entry.layout()).map(layout -> new FileMetadata(layout, entry.rows())));
    }

    /** A file that {@link #load} has succeeded for. */
    DataFile dataFile(HashedFile file) {
        FileMetadata metadata = cached(file).orElseThrow();
        SourceFile scannable = file.inspector().scannable(file.source(), metadata.layout());
        return DataFile.of(scannable, file.found().folders(), file.content(), metadata);
    }

    /** Whether a file is read from a copy that someone has deleted. */
    boolean hasLostCopy(SourceFile file) {
        return file.local().startsWith(copyFolder) && !Files.exists(file.local());
    }

    /** Removes the metadata and copies of all other contents. Returns whether there were any. */
    boolean retainOnly(List<DataFile> current) {
        Set<String> contents = current.stream().map(DataFile::content).collect(Collectors.toSet());
        if (!files.retain(contents::contains)) {
            return false;
        }
        Set<String> usedLayouts = contents.stream()
                .flatMap(content -> files.find(content).stream())
                .map(CachedFileMetadata::layout)
                .collect(Collectors.toSet());
        layouts.retain(usedLayouts::contains);
        CopyFolderCleaner.removeAllBut(copyFolder, current);
        return true;
    }
}
