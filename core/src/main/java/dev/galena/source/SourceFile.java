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
 * @param version changes whenever the content may have. For a local file, it is the size, mtime, ctime and inode.
 * @param hash changes only if the content does
 * @param partition the values of its partition columns, by folded name; absent for NULL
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
