package dev.galena.lifecycle;

import dev.galena.model.TimeRange;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What an update did or, in a dry run, would do. An update goes on past a period or cube that fails, so look at
 * {@link #failures}, or call {@link #requireSuccess}.
 *
 * @param sourceRowsRead the fact rows that were aggregated
 * @param copied the database tables whose copies changed
 */
public record UpdateReport(List<Item> items, List<Failure> failures, long sourceRowsRead, List<String> copied) {
    public static final UpdateReport NOTHING = new UpdateReport(List.of(), List.of(), 0);

    public UpdateReport(List<Item> items, List<Failure> failures, long sourceRowsRead) {
        this(items, failures, sourceRowsRead, List.of());
    }

    /** What can happen to a range. */
    public enum Action {
        /** Aggregated from the source: anew, or only the new files if the reason is {@code appended}. */
        BUILT,
        MERGED,
        /** Given other cuboids, derived from those that it had. */
        RESHAPED,
        EXPIRED,
        /** Removed because it no longer has any rows. */
        REMOVED,
        DROPPED,
        SEALED,
        UNSEALED,
        /** Left unchanged because it is sealed, although it was requested or its source changed. */
        IGNORED;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One action on one range of a cube.
     *
     * @param why a word such as {@code new}, {@code appended}, {@code changed}, {@code dimension}, {@code model} or {@code requested}
     */
    public record Item(Action action, String cube, TimeRange range, String why) {}

    /** Something that could not be done. */
    public record Failure(String cube, ErrorCode code, String message) {
        static Failure of(String cube, GalenaException fault) {
            return new Failure(cube, fault.code(), fault.getMessage());
        }
    }

    public List<Item> items(Action action) {
        return items.stream().filter(item -> item.action() == action).toList();
    }

    public List<Item> built() {
        return items(Action.BUILT);
    }

    /** This report, if nothing failed; else throws the first failure. */
    public UpdateReport requireSuccess() {
        if (!failures.isEmpty()) {
            throw new GalenaException(failures.get(0).code(), failures.get(0).message());
        }
        return this;
    }

    public UpdateReport followedBy(UpdateReport other) {
        return new UpdateReport(
                Stream.concat(items.stream(), other.items.stream()).toList(),
                Stream.concat(failures.stream(), other.failures.stream()).toList(),
                sourceRowsRead + other.sourceRowsRead,
                Stream.concat(copied.stream(), other.copied.stream()).distinct().toList());
    }
}
