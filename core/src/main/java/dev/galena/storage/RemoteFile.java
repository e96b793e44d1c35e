package dev.galena.storage;

import dev.galena.model.HiveTableName;
import java.io.Serializable;
import java.util.Map;

/** One content of a file beyond this machine. Fetching it gives exactly that content, or fails. */
public sealed interface RemoteFile extends Serializable {
    /** As Hadoop writes paths, without escapes. */
    String uri();

    long bytes();

    /** Changes whenever the content does. */
    String version();

    /** A file as it was listed. Its version is its ETag, or else its size, time and inode. */
    record Listed(String uri, long bytes, String version) implements RemoteFile {}

    /** A file of a segment. Its version is its checksum. */
    record Stored(String uri, long bytes, String version) implements RemoteFile {}

    /**
     * A file of a Hive table that Spark SQL must turn into Parquet first.
     *
     * @param partition the values of its partition by column, as the metastore has them
     * @param reading names what else decides its rows: the columns and the SerDe's settings
     */
    record Convertible(Listed original, HiveTableName table, Map<String, String> partition, String reading)
            implements RemoteFile {
        @Override
        public String uri() {
            return original.uri();
        }

        @Override
        public long bytes() {
            return original.bytes();
        }

        @Override
        public String version() {
            return original.version() + " " + reading;
        }
    }
}
