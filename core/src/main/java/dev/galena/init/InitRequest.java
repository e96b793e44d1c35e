package dev.galena.init;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The arguments of {@code galena init}.
 *
 * @param paths files and folders on this machine
 * @param uris tables on S3 or HDFS, one for each
 * @param csv settings of text files, by their keys in galena.yaml
 * @param fact the fact table's name, in place of a guess
 * @param time its time column, in place of a guess
 * @param dryRun whether to write nothing
 */
public record InitRequest(
        Path project,
        List<Path> paths,
        List<String> uris,
        Map<String, String> csv,
        Optional<String> zone,
        Optional<String> fact,
        Optional<String> time,
        boolean dryRun) {
    public static InitRequest of(Path project, Path... paths) {
        return new InitRequest(
                project,
                List.of(paths),
                List.of(),
                Map.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                false);
    }
}
