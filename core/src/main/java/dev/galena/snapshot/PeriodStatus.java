package dev.galena.snapshot;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.source.PeriodFingerprint;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How one period in the cube compares with its source.
 *
 * @param source its rows in the listing, if it has any
 * @param built its entry in a segment, if it has been built
 * @param cause which files or keys changed, as text for users; empty if it is fresh
 * @param changedTables the tables whose rows for it are no longer those that it was built from
 * @param frozen whether it is sealed and has lost part of its source, so that only the cube can answer for it
 */
public record PeriodStatus(
        Optional<PeriodFingerprint> source,
        Optional<BuiltPeriod> built,
        Condition condition,
        String cause,
        Set<String> changedTables,
        SourceChange change,
        boolean frozen) {

    /**
     * What has happened to a period's source since it was built.
     *
     * @param lost the slices that it was built from whose files are gone, or now give it fewer rows. A slice is one
     *     file's rows in one period.
     * @param added the listed slices with rows that the cube lacks
     * @param other the kind of change, if anything but a deletion has happened
     */
    public record SourceChange(
            List<PeriodFingerprint.Slice> lost, List<PeriodFingerprint.Slice> added, Optional<Condition> other) {
        static final SourceChange NONE = new SourceChange(List.of(), List.of(), Optional.empty());
    }

    /** The locations of the files that any of these periods has lost. */
    public static Set<String> lostFiles(Collection<PeriodStatus> periods) {
        return periods.stream()
                .flatMap(period -> period.change().lost().stream())
                .map(PeriodFingerprint.Slice::location)
                .collect(Collectors.toSet());
    }

    PeriodStatus with(Condition newCondition, String newCause) {
        return new PeriodStatus(source, built, newCondition, newCause, changedTables, change, frozen);
    }

    PeriodStatus withFrozen(boolean value) {
        return new PeriodStatus(source, built, condition, cause, changedTables, change, value);
    }

    PeriodStatus withLost(List<PeriodFingerprint.Slice> lost) {
        SourceChange newChange = new SourceChange(lost, change.added(), change.other());
        return new PeriodStatus(source, built, condition, cause, changedTables, newChange, frozen);
    }

    /** This status with a change to its fact files other than a deletion. */
    PeriodStatus withChangedFacts(String newCause) {
        SourceChange newChange = new SourceChange(change.lost(), change.added(), Optional.of(Condition.FACTS_CHANGED));
        return new PeriodStatus(source, built, condition, newCause, changedTables, newChange, frozen);
    }

    /** This status with one more joined table that has changed for its keys. A vanished period stays vanished. */
    PeriodStatus withChangedJoin(String table, Condition kind, String newCause) {
        Set<String> tables = new HashSet<>(changedTables);
        if (!tables.add(table) && condition == Condition.VANISHED) {
            return this;
        }
        return new PeriodStatus(
                source,
                built,
                condition == Condition.VANISHED ? condition : kind,
                condition.isFresh() ? newCause : cause + "; " + newCause,
                tables,
                new SourceChange(change.lost(), change.added(), change.other().or(() -> Optional.of(kind))),
                frozen);
    }

    /** A period's condition, and the word for it in reports. */
    public enum Condition {
        FRESH("fresh"),
        /** Fresh, but built before the model gained a dimension, measure or join. */
        INCOMPLETE("model"),
        UNBUILT("new"),
        /** It has gained files, and nothing else has changed. Its cuboids lack only {@link SourceChange#added}. */
        APPENDED("appended"),
        FACTS_CHANGED("changed"),
        DIMENSION_CHANGED("dimension"),
        /** The same files now give a used column another type or format, or an earlier release misread them. */
        READ_DIFFERENTLY("types"),
        /** Its source is unchanged, but its stored files or values are wrong. */
        DAMAGED("damaged"),
        /** So much of its source is gone that the cube may hold the only copy. */
        VANISHED("vanished");

        private final String word;

        Condition(String word) {
            this.word = word;
        }

        public String word() {
            return word;
        }

        /** Whether its cuboids say what the source says. */
        public boolean isFresh() {
            return this == FRESH || this == INCOMPLETE;
        }

        /** Whether the rows in its cuboids are still in the source, unchanged. */
        boolean keepsBuiltRows() {
            return isFresh() || this == APPENDED;
        }
    }
}
