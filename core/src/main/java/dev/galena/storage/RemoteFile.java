package dev.galena.storage;

import dev.galena.model.HiveTableName;
import dev.galena.sql.Digests;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** One version of a remote file. Downloading it gives exactly that version, or fails. */
public sealed interface RemoteFile extends Serializable {
    /** Written as Hadoop writes paths, without percent-encoding. */
    String uri();

    long bytes();

    /** Changes whenever the content does. */
    String version();

    /** Whether a download must find this version. The file system does not know the id that a table's log gives a file. */
    static boolean isChecked(String version) {
        return !version.isEmpty() && !version.startsWith(Listed.LOGGED);
    }

    /** The error for a source file that is no longer as it was listed. */
    static GalenaException changed(String uri) {
        return new GalenaException(
                ErrorCode.SOURCE_CHANGING, uri + " changed while it was read. Try again when it is complete.");
    }

    /**
     * A file from a listing. Its version is its ETag, or else its size, time and inode. The record's name and text form
     * are part of stored digests.
     */
    record Listed(String uri, long bytes, String version) implements RemoteFile {
        private static final String LOGGED = "logged ";

        /** A file that a table's log names under an id. A file that later takes its place has another id. */
        public static Listed logged(String uri, long bytes, String id) {
            return new Listed(uri, bytes, LOGGED + id);
        }

        /**
         * Whatever file is at a URI when it is downloaded. It must not be cached.
         *
         * @param bytes 0 if it is not known, which only a download of the whole file allows
         */
        public static Listed unversioned(String uri, long bytes) {
            return new Listed(uri, bytes, "");
        }
    }

    /** A file of a segment. Its version is its checksum. */
    record Stored(String uri, long bytes, String version) implements RemoteFile {
        /** Fails with {@code STORAGE} unless a copy has this file's checksum. */
        public void verify(Path copy) throws IOException {
            if (!Digests.checksum(Files.newInputStream(copy)).equals(version)) {
                throw damaged("does not match its checksum");
            }
        }

        public GalenaException missing() {
            return damaged("is missing");
        }

        private GalenaException damaged(String how) {
            return new GalenaException(
                    ErrorCode.STORAGE,
                    uri + " " + how + ". Run `galena audit --repair` on its cube, or restore it from a backup.");
        }
    }

    /**
     * A file of a Hive table that Spark SQL must turn into Parquet first.
     *
     * @param partition the values of its partition by column, as the metastore has them
     * @param reading a digest of what else determines its rows: the columns and the SerDe's settings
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
