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
 * How one period stands between the source and the cube.
 *
 * @param cause which files or keys changed, for people; empty if it is fresh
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
     * @param lost the built slices whose files are gone, or give the period fewer rows
     * @param added the listed slices with rows that the cube lacks
     * @param other the kind of any change that is more than a deletion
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

    /** With a change to its fact files that is more than a deletion. */
    PeriodStatus withChangedFacts(String how) {
        SourceChange newChange = new SourceChange(change.lost(), change.added(), Optional.of(Condition.FACTS_CHANGED));
        return new PeriodStatus(source, built, condition, how, changedTables, newChange, frozen);
    }

    /** With one more table that no longer gives its keys what it did. A loss stays the period's condition. */
    PeriodStatus withChangedJoin(String table, Condition kind, String how) {
        Set<String> tables = new HashSet<>(changedTables);
        if (!tables.add(table) && condition == Condition.VANISHED) {
            return this;
        }
        return new PeriodStatus(
                source,
                built,
                condition == Condition.VANISHED ? condition : kind,
                condition.isFresh() ? how : cause + "; " + how,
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
    }
}
