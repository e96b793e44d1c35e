package dev.galena.measure;

import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.Collection;

/** Reads Galena's own Parquet files. */
public final class StoredParquet {
    private StoredParquet() {}

    /**
     * A table function over the files. Hive partitioning is off, so that a {@code key=value} folder above the warehouse
     * does not become a column.
     */
    public static String read(Collection<Path> files) {
        return "read_parquet(" + Sql.files(files) + ", hive_partitioning = false)";
    }
}
