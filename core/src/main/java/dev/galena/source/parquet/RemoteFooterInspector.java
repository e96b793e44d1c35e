package dev.galena.source.parquet;

import dev.galena.cluster.ClusterAccess;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceFile;
import dev.galena.source.file.FileContext;
import dev.galena.source.file.FileMetadata;
import dev.galena.sql.GalenaException;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileSystem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Reads the columns and row counts of remote Parquet files. It downloads only their footers. */
public final class RemoteFooterInspector {
    private RemoteFooterInspector() {}

    /**
     * Inspects Parquet files by their footers.
     *
     * @param originals gives the remote file behind each one
     * @param failed is called for each file that cannot be read
     */
    public static Map<SourceFile, FileMetadata> inspect(
            FileContext context,
            List<SourceFile> files,
            Function<SourceFile, RemoteFile.Listed> originals,
            BiConsumer<SourceFile, GalenaException> failed) {
        ClusterAccess cluster = context.remote().orElseThrow();
        Map<SourceFile, FileMetadata> metadata = new HashMap<>();
        FileBatches.run(
                files,
                batch -> cluster.withTemporaryFolder(folder -> {
                    List<SourceFile> stubs = IntStream.range(0, batch.size())
                            .mapToObj(i -> batch.get(i).at(folder.resolve(i + ".parquet")))
                            .toList();
                    Map<String, RemoteFile.Listed> wanted = new HashMap<>();
                    IntStream.range(0, batch.size())
                            .forEach(i -> wanted.put(stubs.get(i).local().toString(), originals.apply(batch.get(i))));
                    cluster.byFileSystem(wanted).forEach(RemoteFileSystem::downloadFooters);
                    Map<SourceFile, FileMetadata> read = ParquetInspector.inspect(
                            context.engine(), context.model().zone(), stubs);
                    IntStream.range(0, batch.size())
                            .forEach(i -> metadata.put(batch.get(i), Objects.requireNonNull(read.get(stubs.get(i)))));
                    return true;
                }),
                failed);
        return metadata;
    }
}
