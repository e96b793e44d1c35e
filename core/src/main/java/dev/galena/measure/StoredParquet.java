package dev.galena.measure;

import dev.galena.engine.InputFile;
import dev.galena.engine.SqlWithFiles;
import java.nio.file.Path;
import java.util.Collection;

/** Reads Galena's own Parquet files. */
public final class StoredParquet {
    private StoredParquet() {}

    /**
     * A table function over the files. Hive partitioning is off, so that a {@code key=value} folder above the warehouse
     * does not become a column.
     */
    public static SqlWithFiles read(Collection<Path> files) {
        return SqlWithFiles.fileList(files.stream().map(InputFile::immutable).toList())
                .map(list -> "read_parquet(" + list + ", hive_partitioning = false)");
    }
}
