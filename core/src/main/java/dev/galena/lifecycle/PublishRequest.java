package dev.galena.lifecycle;

import dev.galena.engine.Cancellation;
import dev.galena.model.HiveTableName;
import dev.galena.segment.Progress;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A result table to write.
 *
 * @param by the dimensions to group by, besides the period
 * @param measures those to write; if empty, all that can be summed
 * @param target {@code hive:database.table}, or a folder relative to the project. It must be new, empty, or the target
 *     of an earlier publish.
 */
public record PublishRequest(
        List<String> by, List<String> measures, String target, Progress progress, Cancellation cancellation) {
    public static PublishRequest of(List<String> by, Path folder) {
        return of(by, folder.toString());
    }

    public static PublishRequest of(List<String> by, String target) {
        return new PublishRequest(List.copyOf(by), List.of(), target, Progress.SILENT, new Cancellation());
    }

    public PublishRequest withMeasures(List<String> value) {
        return new PublishRequest(by, List.copyOf(value), target, progress, cancellation);
    }

    public PublishRequest withProgress(Progress value) {
        return new PublishRequest(by, measures, target, value, cancellation);
    }

    public PublishRequest withCancellation(Cancellation value) {
        return new PublishRequest(by, measures, target, progress, value);
    }

    /** The Hive table that the target names; empty if the target is a folder. */
    public Optional<HiveTableName> hiveTable() {
        if (!target.startsWith(HiveTableName.PREFIX)) {
            if (target.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+:/.*")) {
                throw refusal("Name a folder on this machine, or a Hive table as hive:database.table.");
            }
            return Optional.empty();
        }
        return Optional.of(HiveTableName.parse(target.substring(HiveTableName.PREFIX.length()))
                .orElseThrow(() -> refusal("Write hive:database.table, in letters, digits and underscores.")));
    }

    private GalenaException refusal(String advice) {
        return new GalenaException(ErrorCode.INVALID_ARGUMENT, "Cannot publish to " + target + ". " + advice);
    }
}
