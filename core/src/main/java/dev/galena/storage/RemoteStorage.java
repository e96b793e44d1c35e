package dev.galena.storage;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Remote file systems. Paths on this machine are given as text. Faults have the code {@code CLUSTER} unless stated. Thread-safe. */
public interface RemoteStorage {
    /** The ending of a file that Hadoop's shell is still copying. */
    String COPYING = "._COPYING_";

    /** Such files and folders are not data, as in Spark. A name with an equals sign may be a partition's. */
    static boolean isHidden(String name) {
        return (name.startsWith("_") && !name.contains("=")) || name.startsWith(".") || name.endsWith(COPYING);
    }

    /** What lies below a folder: its files, hidden ones too, and the URIs of the hidden folders, which are not entered. */
    record Tree(List<RemoteFile.Listed> files, Set<String> hiddenFolders) implements Serializable {}

    /** A file, or all that is below a folder. Fails with {@code SOURCE_MISSING}. */
    Tree tree(String uri);

    /** The files of a {@link #tree}. */
    default List<RemoteFile.Listed> list(String uri) {
        return tree(uri).files();
    }

    /** Those of these URIs that exist, and that the user may list. */
    List<String> existing(List<String> uris);

    /** The names in a folder; none if it does not exist. */
    List<String> names(String uri);

    /** Copies files to these paths. Fails with {@code SOURCE_CHANGING} for a listed one that has changed, and {@code STORAGE} for a damaged one. */
    void fetch(Map<String, RemoteFile> files);

    /** Writes Parquet files that have the footers of these, and no data. A file that is not Parquet gives an empty one. */
    void fetchFooters(Map<String, RemoteFile.Listed> files);

    /** Copies files to these URIs, and returns them by path. */
    Map<String, RemoteFile.Listed> put(Map<String, String> uris);

    /** Deletes files or folders, if they exist. */
    void delete(List<String> uris);

    /** The checksum of a file as the catalog writes it; empty if the file is missing. */
    String checksum(String uri);

    /** The text of a small file, which is first written with this text if it does not exist. */
    String claim(String uri, String text);
}
