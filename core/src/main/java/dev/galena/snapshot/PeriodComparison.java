package dev.galena.snapshot;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.model.Cube;
import dev.galena.model.Join;
import dev.galena.snapshot.PeriodStatus.Condition;
import dev.galena.snapshot.PeriodStatus.SourceChange;
import dev.galena.source.CopyLocation;
import dev.galena.source.LoggedLocation;
import dev.galena.source.PeriodDifference;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.PeriodFingerprint.Slice;
import dev.galena.source.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the files that one period was built from with those that are listed. It reads none of them. */
final class PeriodComparison {
    private static final int FILES_SHOWN = 3;
    private static final String LOST = " no longer there";

    private final Cube cube;
    private final Table facts;
    private final Function<Join, JoinedTable> joined;

    PeriodComparison(Cube cube, Table facts, Function<Join, JoinedTable> joined) {
        this.cube = cube;
        this.facts = facts;
        this.joined = joined;
    }

    PeriodStatus unbuilt(PeriodFingerprint listed) {
        return new PeriodStatus(
                Optional.of(listed),
                Optional.empty(),
                Condition.UNBUILT,
                describeFiles(listed.slices().stream()),
                Set.of(cube.star().factTable()),
                new SourceChange(List.of(), listed.slices(), Optional.empty()),
                false);
    }

    /**
     * The status of a built period, from the listing alone. Changes to joined rows are checked later.
     *
     * @param columnCondition its condition judged by its stored columns alone, which applies if its source is unchanged
     * @param appendable whether its layers have exactly the columns and joins that a new layer would
     * @param sealed whether it is sealed, so that it freezes if it has lost a fact file or its snapshot of a joined
     *     table
     */
    PeriodStatus compare(
            int period,
            BuiltPeriod built,
            Optional<PeriodFingerprint> listed,
            Condition columnCondition,
            boolean appendable,
            boolean sealed) {
        PeriodDifference difference = difference(period, built.facts(), listed);
        SourceChange change =
                difference.sameRows() ? SourceChange.NONE : sourceChange(built.facts(), listed, difference);
        Set<String> changed = new HashSet<>();
        Condition condition = columnCondition;
        String cause = "";
        if (difference.appended() && appendable) {
            changed.add(cube.star().factTable());
            condition = Condition.APPENDED;
            cause = describeFiles(difference.gained().stream()) + " added";
        } else if (!difference.sameRows()) {
            changed.add(cube.star().factTable());
            condition = Condition.FACTS_CHANGED;
            cause = withLogged(
                    difference,
                    difference.locations().stream(),
                    difference.misread() ? " was misread by an earlier release" : " changed");
        } else if (columnCondition == Condition.READ_DIFFERENTLY) {
            changed.addAll(joinsChangedSince(period, built));
            cause = "a column's type or format changed";
        } else if (columnCondition == Condition.INCOMPLETE) {
            cause = "the model gained a dimension, measure or join";
        }
        // A period without fact rows selects no snapshot, which does not mean that its snapshot is gone.
        List<String> lostSnapshots = cube.storedJoins().stream()
                .filter(join -> listed.isPresent() && joined.apply(join).hasLostSnapshot(period, built))
                .map(Join::table)
                .toList();
        if (hasVanished(built.facts(), listed, difference)) {
            condition = Condition.VANISHED;
            cause = difference.logged().isEmpty()
                    ? describeLost(difference.lost())
                    : withLogged(
                            difference,
                            difference.lost().stream()
                                    .map(Slice::location)
                                    .filter(location ->
                                            LoggedLocation.parse(location).isEmpty()),
                            LOST);
        } else if (!lostSnapshots.isEmpty()) {
            changed.addAll(lostSnapshots);
            condition = Condition.VANISHED;
            cause = "its snapshot of " + lostSnapshots.get(0) + " is no longer there";
        }
        boolean frozen = sealed && (!change.lost().isEmpty() || !lostSnapshots.isEmpty());
        return new PeriodStatus(listed, Optional.of(built), condition, cause, changed, change, frozen);
    }

    boolean hasVanished(int period, PeriodFingerprint built, Optional<PeriodFingerprint> listed) {
        return hasVanished(built, listed, difference(period, built, listed));
    }

    /**
     * A period has vanished if it lost files and gained none, or lost a file and over half its rows. Any other rewrite
     * is an ordinary change.
     */
    private static boolean hasVanished(
            PeriodFingerprint built, Optional<PeriodFingerprint> listed, PeriodDifference difference) {
        return !difference.lost().isEmpty()
                && ((difference.gained().isEmpty() && difference.remaining().isEmpty())
                        || listed.map(PeriodComparison::rowsInFiles).orElse(0L) * 2 < rowsInFiles(built));
    }

    private PeriodDifference difference(int period, PeriodFingerprint built, Optional<PeriodFingerprint> listed) {
        return facts.compare(cube.time().spec(), period, built, listed, cube.factColumns());
    }

    /**
     * Classifies a difference. A file that now has fewer rows counts as lost, like a deleted one, unless its digest is
     * unchanged: it then has the same bytes, and is only read differently.
     */
    private static SourceChange sourceChange(
            PeriodFingerprint built, Optional<PeriodFingerprint> listed, PeriodDifference difference) {
        Map<String, Long> rewritten =
                difference.gained().stream().collect(Collectors.toMap(Slice::location, Slice::rows, Long::sum));
        Set<Map.Entry<String, Long>> digests = difference.gained().stream()
                .map(slice -> Map.entry(slice.location(), slice.digest()))
                .collect(Collectors.toSet());
        List<Slice> trimmed = difference.replaced().stream()
                .filter(slice -> rewritten.getOrDefault(slice.location(), 0L) < slice.rows())
                .filter(slice -> !digests.contains(Map.entry(slice.location(), slice.digest())))
                .toList();
        Set<String> trimmedFiles = trimmed.stream().map(Slice::location).collect(Collectors.toSet());
        Set<Long> known = built.slices().stream().map(Slice::digest).collect(Collectors.toSet());
        List<Slice> added = Stream.concat(
                        difference.gained().stream().filter(slice -> !trimmedFiles.contains(slice.location())),
                        listed.stream()
                                .flatMap(rows -> rows.slices().stream())
                                .filter(slice ->
                                        slice.correction() && slice.rows() > 0 && !known.contains(slice.digest())))
                .toList();
        // As with a trimmed file, nothing tells whether the rows that a copy's partition has kept are unchanged.
        boolean trimmedCopy = difference.remaining().stream()
                .anyMatch(slice -> CopyLocation.parse(slice.location()).isPresent() && !known.contains(slice.digest()));
        boolean notOnlyDeletions = !added.isEmpty()
                || trimmedCopy
                || !trimmed.isEmpty()
                || difference.misread()
                || listed.map(PeriodComparison::hiddenRows).orElse(0L) > hiddenRows(built);
        return new SourceChange(
                Stream.concat(difference.lost().stream(), trimmed.stream()).toList(),
                added,
                notOnlyDeletions ? Optional.of(Condition.FACTS_CHANGED) : Optional.empty());
    }

    private static long rowsInFiles(PeriodFingerprint rows) {
        return rows.slices().stream()
                .filter(slice -> !slice.correction())
                .mapToLong(Slice::rows)
                .sum();
    }

    /** The rows that corrections replace or delete. */
    private static long hiddenRows(PeriodFingerprint rows) {
        return rows.slices().stream()
                .mapToLong(slice -> Math.max(0, -slice.rows()))
                .sum();
    }

    /**
     * The joined tables with a new version. Stored keys cannot be compared once their types may differ, so any new
     * version counts as a change.
     */
    private Set<String> joinsChangedSince(int period, BuiltPeriod built) {
        return cube.storedJoins().stream()
                .filter(join -> built.joins().containsKey(join.id())
                        && !joined.apply(join)
                                .input(period)
                                .equals(built.joins().get(join.id())))
                .map(Join::table)
                .collect(Collectors.toSet());
    }

    /** What the tables' logs say, and then what happened to some files. */
    private static String withLogged(PeriodDifference difference, Stream<String> locations, String event) {
        String files = describeLocations(locations);
        return Stream.concat(
                        difference.logged().stream().distinct(),
                        files.isEmpty() ? Stream.empty() : Stream.of(files + event))
                .collect(Collectors.joining("; "));
    }

    static String describeLost(List<Slice> lost) {
        return describeFiles(lost.stream()) + LOST;
    }

    static String describeFiles(Stream<Slice> slices) {
        return describeLocations(slices.map(Slice::location));
    }

    private static String describeLocations(Stream<String> locations) {
        List<String> names = locations.map(LoggedLocation::describe).distinct().toList();
        return String.join(", ", names.subList(0, Math.min(names.size(), FILES_SHOWN)))
                + (names.size() > FILES_SHOWN ? " and " + (names.size() - FILES_SHOWN) + " more" : "");
    }
}
