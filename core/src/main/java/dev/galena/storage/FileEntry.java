package dev.galena.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.function.Function;

/**
 * A file or folder in a listing. Symbolic links are followed. On this machine each method asks the operating system, so
 * a caller pays only for what it visits. A remote entry answers from one listing of the whole tree.
 */
public interface FileEntry {
    /** Its path or URI. */
    String location();

    String name();

    boolean nameMatches(PathMatcher pattern);

    /** False if that cannot be found out. */
    boolean isFolder();

    /** Whether it is a regular file. False if that cannot be found out. */
    boolean isFile();

    FileAttributes attributes() throws IOException;

    /** The entries of a folder, hidden ones too, sorted by name. A hidden folder of a remote listing has none. */
    List<FileEntry> children() throws IOException;

    /** The names in one of a folder's children; none if that is a file, or cannot be listed. */
    List<String> namesIn(String child);

    /** Whether a folder holds a file of this name. */
    boolean hasChild(String name);

    /** Whether a file of this name lies in the same folder as this entry. */
    boolean hasSibling(String name);

    /** The path on this machine at which a file is read. For a remote file, the function gives it. */
    Path localPath(Function<RemoteFile, Path> cache);
}
