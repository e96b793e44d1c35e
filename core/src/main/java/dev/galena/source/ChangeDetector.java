package dev.galena.source;

import dev.galena.model.TableSchema;
import dev.galena.model.time.TimeSpec;
import dev.galena.model.time.Timeline;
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

/**
 * Compares one listing of a table with what earlier builds read from it. A build may have used an earlier {@linkplain
 * ReaderFingerprint#REVISION revision of the readers}, which may have misread some files. Thread-safe.
 */
final class ChangeDetector {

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
                && (skipped.contains(slice.location()) || hadMisreadTimes(time, period, slice, revision));
        // A file whose invalid times were fixed leaves the undated period, but none of its rows is lost.
        Set<String> stillListed = period == Timeline.UNDATED ? listedLocations() : Set.of();
        PeriodDifference difference = PeriodDifference.withLog(
                built,
                listed,
                rows.loggedChanges(time, period, built.slices()),
                (before, after) -> PeriodDifference.between(
                        before, after, misread, misplaced, slice -> stillListed.contains(slice.location())));
        return CopyDifference.adjust(difference, listed, period == Timeline.UNDATED && !stillListed.isEmpty());
    }

    private Set<String> listedLocations() {
        return rows.plainFiles().stream().map(SourceFile::location).collect(Collectors.toSet());
    }

    /**
     * Whether a slice's times were misread, so that its rows may now be in another period. No time since 1970 was
     * misread.
     */
    private boolean hadMisreadTimes(TimeSpec time, int period, PeriodFingerprint.Slice slice, int revision) {
        return period < 0
                && period != Timeline.UNDATED
                && misread(PeriodStatistics.ONE_PERIOD, 0, PeriodStatistics.columns(time), revision)
                        .contains(slice.location())
                && !misread(PeriodStatistics.ONE_PERIOD, 0, Set.of(), revision).contains(slice.location());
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
        return rows.misread(new BuildReadInfo(time, period, stored, revision));
    }

    /** See {@link Table#wasMisread}. */
    boolean wasMisread(int revision, Collection<String> columns) {
        return revision < ReaderFingerprint.REVISION
                && misreadTables.computeIfAbsent(
                        List.of(revision, Set.copyOf(columns)),
                        key -> !misread(PeriodStatistics.ONE_PERIOD, 0, columns, revision)
                                .isEmpty());
    }
}
