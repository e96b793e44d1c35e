package dev.galena.source;

import dev.galena.engine.InputFile;
import dev.galena.engine.SqlWithFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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

    /** SQL for a list of these files, as DuckDB's readers take it. */
    public static SqlWithFiles sqlList(List<SourceFile> files) {
        return SqlWithFiles.fileList(files.stream()
                .map(file -> new InputFile(file.local.toString(), file.version + " " + file.hash))
                .toList());
    }
}
