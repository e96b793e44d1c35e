package dev.galena.source.file;

import dev.galena.source.FileBatches;
import dev.galena.source.SourceFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Lets a format inspect remote files as if they were local. */
public final class RemoteFileInspector {
    private RemoteFileInspector() {}

    /** Downloads files whole, a batch at a time, and gives them to the inspector. */
    public static Map<SourceFile, FileMetadata> wholeFiles(
            FileContext context,
            List<SourceFile> files,
            Function<List<SourceFile>, Map<SourceFile, FileMetadata>> inspector) {
        Map<SourceFile, FileMetadata> metadata = new HashMap<>();
        FileBatches.run(
                files,
                batch -> context.contents()
                        .withLocalCopies(
                                batch.stream().map(SourceFile::local).toList(),
                                () -> metadata.putAll(inspector.apply(batch))),
                (file, fault) -> {
                    throw fault;
                });
        return metadata;
    }
}
