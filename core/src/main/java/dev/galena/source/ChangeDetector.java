package dev.galena.source;

import dev.galena.model.TableSchema;
import dev.galena.model.time.TimeSpec;
import dev.galena.model.time.Timeline;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Compares one listing of a table with what builds took from it, whichever readers they had. Thread-safe. */
final class ChangeDetector {

    private static final TimeSpec ONE_PERIOD = new TimeSpec(Expression.Literal.of(0), List.of(), Optional.empty());

    private final TableRows rows;
    private final TableSchema schema;
    private final Map<List<?>, Boolean> misreadTables = new ConcurrentHashMap<>();

    ChangeDetector(TableRows rows, TableSchema schema) {

        this.rows = rows;
        this.schema = schema;
    }

    /** See {@link Table#compare}. */
    PeriodDifference compare(
            TimeSpec time,
            int period,
            PeriodFingerprint built,
            Optional<PeriodFingerprint> listed,
            Collection<String> columns) {
        int revision = built.revision();
        Set<String> misread = new HashSet<>();
        if (revision < ReaderFingerprint.REVISION && listed.isPresent()) {
            misread.addAll(misread(time, period, columns, revision));
            misread.retainAll(listed.get().slices().stream()
                    .map(PeriodFingerprint.Slice::location)
                    .collect(Collectors.toSet()));
        }
        Set<String> skipped = rows.skippedLocations(revision);
        Predicate<PeriodFingerprint.Slice> misplaced = slice -> revision < ReaderFingerprint.REVISION
                && (skipped.contains(slice.location()) || hasMovedAway(time, period, slice, revision));
        // Mending a file's unreadable times takes it out of the undated period, and loses nothing.
        Set<String> mended = period == Timeline.UNDATED ? listedLocations() : Set.of();
        return PeriodDifference.between(built, listed, misread, misplaced, slice -> mended.contains(slice.location()));
    }

    private Set<String> listedLocations() {
        return rows.files().stream().map(SourceFile::location).collect(Collectors.toSet());
    }

    /** Whether a slice's times may now be read as those of another period. No time since 1970 was misread. */
    private boolean hasMovedAway(TimeSpec time, int period, PeriodFingerprint.Slice slice, int revision) {
        return period < 0
                && period != Timeline.UNDATED
                && misread(ONE_PERIOD, 0, PeriodStatistics.columns(time), revision)
                        .contains(slice.location())
                && !misread(ONE_PERIOD, 0, Set.of(), revision).contains(slice.location());
    }

    /** The locations of a period's files that a build would have misread, given the columns that it used. */
    Set<String> misread(TimeSpec time, int period, Collection<String> columns, int revision) {
        Set<String> stored = new TreeSet<>(PeriodStatistics.columns(time));
        for (String name : columns) {
            schema.find(name)
                    .flatMap(TableSchema.Column::computed)
                    .ifPresentOrElse(
                            computed -> computed.columns().forEach(input -> stored.add(Sql.fold(input.name()))),
                            () -> stored.add(Sql.fold(name)));
        }
        return rows.misread(new PeriodBuild(time, period, stored, revision));
    }

    /** See {@link Table#wasMisread}. */
    boolean wasMisread(int revision, Collection<String> columns) {
        return revision < ReaderFingerprint.REVISION
                && misreadTables.computeIfAbsent(
                        List.of(revision, Set.copyOf(columns)),
                        key -> !misread(ONE_PERIOD, 0, columns, revision).isEmpty());
    }
}
