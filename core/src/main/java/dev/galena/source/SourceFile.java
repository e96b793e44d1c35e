package dev.galena.source;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One data file as it was listed.
 *
 * @param location its name in messages and in the catalog: relative to the project, unless the model's path is absolute
 * @param local where DuckDB can read it
 * @param version a hint that changes whenever the content may have: size, mtime, ctime and inode
 * @param hash of the content, which decides
 * @param partition the values of its {@code key=value} folders below the table's root, by folded name; absent for NULL
 */
public record SourceFile(
        String location, Path local, String version, String hash, long bytes, Map<String, Optional<String>> partition) {
    /** The same file, to be read from a copy. */
    public SourceFile at(Path copy) {
        return new SourceFile(location, copy, version, hash, bytes, partition);
    }

    /** By where DuckDB reads each file, a text that changes with its content. */
    public static Map<Path, String> versions(Stream<SourceFile> files) {
        return files.collect(Collectors.toMap(
                SourceFile::local, file -> file.version() + " " + file.hash(), (first, second) -> first));
    }
}
