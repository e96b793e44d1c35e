package dev.galena.snapshot;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.Layer;
import dev.galena.catalog.Segment;
import dev.galena.catalog.SegmentPart;
import dev.galena.model.Cube;
import dev.galena.model.Join;
import dev.galena.model.TableDefinition;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.PeriodStatus.Condition;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.SourceSnapshot;
import dev.galena.source.Table;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Computes a {@link CubeStatus}, by comparing each built period's inputs with a listing of the source. */
public final class StalenessChecker {
    private final Workspace workspace;
    private final SourceSnapshot source;
    private final CuboidLayout layout;
    private final Cube cube;
    private final Table facts;
    private final PeriodComparison comparison;
    private final Map<String, JoinedTable> joined = new HashMap<>();
    private final NavigableMap<Integer, StoredPeriod> stored = new TreeMap<>();
    private final NavigableMap<Integer, PeriodStatus> periods = new TreeMap<>();
    private final Set<String> emptiedTables = new TreeSet<>();
    private final Map<String, String> renamedWithUndatedRows = new HashMap<>();
    private final Map<String, String> renamedWithFrozenRows = new HashMap<>();

    /**
     * A built period and the layers that hold it.
     *
     * @param columnCondition its condition judged by its stored columns alone, which applies if its source is unchanged
     * @param appendable whether a new layer could be added to these
     */
    private record StoredPeriod(BuiltPeriod built, List<Layer> layers, Condition columnCondition, boolean appendable) {}

    StalenessChecker(Workspace workspace, SourceSnapshot source, CuboidLayout layout) {
        this.workspace = workspace;
        this.source = source;
        this.layout = layout;
        cube = layout.cube();
        facts = source.table(cube.star().factTable());
        cube.storedJoins()
                .forEach(join -> joined.put(join.id(), new JoinedTable(cube, join, source, workspace.engine())));
        comparison = new PeriodComparison(cube, facts, this::joined);
    }

    CubeStatus compare(CubeState state) {
        List<Segment> segments = segmentsOnAxis(state);
        for (TableDefinition other : workspace.model().tables()) {
            SealedFactTableCheck.requireSameFactTable(state, cube.star().factTable(), other.name(), workspace.model());
        }
        segments.forEach(segment -> segment.parts().forEach(part -> add(segment, part)));
        NavigableMap<Integer, PeriodFingerprint> listed =
                facts.periods(cube.time().spec());
        compareFiles(
                stored.tailMap(Timeline.UNDATED, false),
                listed.tailMap(Timeline.UNDATED, false),
                state.settings().sealed());
        compareUndated(Optional.ofNullable(listed.get(Timeline.UNDATED)), state);
        compareJoins(segments);
        if (!segments.isEmpty()) {
            state.damagedPeriods()
                    .forEach((period, cause) ->
                            periods.computeIfPresent(period, (key, status) -> withDamage(status, cause)));
        }
        return new CubeStatus(layout, state, segments, periods, this);
    }

    private static PeriodStatus withDamage(PeriodStatus status, String cause) {
        if (status.condition() == Condition.APPENDED) {
            return status.with(Condition.FACTS_CHANGED, status.cause());
        }
        return status.condition().isFresh() && !status.frozen() ? status.with(Condition.DAMAGED, cause) : status;
    }

    private List<Segment> segmentsOnAxis(CubeState state) {
        Segment.Axis axis = Segment.Axis.of(cube.time());
        List<Segment> segments = state.segments().stream()
                .filter(segment -> segment.axis().equals(axis))
                .toList();
        if (segments.size() < state.segments().size()
                && !state.settings().sealed().isEmpty()) {
            Segment.Axis built = state.segments().get(0).axis();
            throw new GalenaException(
                    ErrorCode.SEALED,
                    "The time settings or the zone of " + cube.name() + " have changed, but "
                            + built.timeline().format(state.settings().sealed())
                            + " is sealed under the old ones (grain "
                            + built.grain().word() + ", zone " + built.zone()
                            + "). Restore them, or give that data up with `galena unseal` or `galena drop --force`.");
        }
        return segments;
    }

    private void add(Segment segment, SegmentPart part) {
        Condition columnCondition = layout.wasReadDifferently(part.layer())
                ? Condition.READ_DIFFERENTLY
                : part.layer().columns().containsAll(layout.columns()) ? Condition.FRESH : Condition.INCOMPLETE;
        boolean matches = layout.matches(part.layer());
        for (int period : part.periods().periods()) {
            List<Layer> layers = new ArrayList<>(List.of(part.layer()));
            segment.appends().stream()
                    .filter(append -> append.periods().contains(period))
                    .forEach(append -> layers.add(append.layer()));
            // The lower undated periods hold the rows of sealed files, which move between them.
            boolean appendable = matches && period >= Timeline.UNDATED;
            stored.put(
                    period,
                    new StoredPeriod(
                            Objects.requireNonNull(segment.periods().get(period)),
                            layers,
                            columnCondition,
                            appendable));
        }
    }

    private void compareFiles(
            Map<Integer, StoredPeriod> built, Map<Integer, PeriodFingerprint> listed, PeriodSet sealed) {
        built.forEach((period, storedPeriod) -> periods.put(
                period,
                comparison.compare(
                        period,
                        storedPeriod.built(),
                        Optional.ofNullable(listed.get(period)),
                        storedPeriod.columnCondition(),
                        storedPeriod.appendable(),
                        sealed.contains(period))));
        listed.forEach((period, rows) -> periods.computeIfAbsent(period, key -> comparison.unbuilt(rows)));
    }

    /**
     * Compares the undated periods. Rows move between them when files are sealed or compacted, so a loss is judged over
     * all of them together. See {@link UndatedPeriods} for the terms.
     */
    private void compareUndated(Optional<PeriodFingerprint> listed, CubeState state) {
        SortedMap<Integer, StoredPeriod> storedUndated = stored.headMap(Timeline.UNDATED, true);
        SortedMap<Integer, BuiltPeriod> built = new TreeMap<>();
        storedUndated.forEach((period, storedPeriod) -> built.put(period, storedPeriod.built()));
        NavigableMap<Integer, PeriodStatus> dated = periods.tailMap(Timeline.UNDATED, false);
        UndatedPeriods undated =
                new UndatedPeriods(dated, built, listed, state.settings().sealScope());
        renamedWithUndatedRows.putAll(undated.renamed());
        renamedWithFrozenRows.putAll(undated.renamedWhileFrozen());
        compareFiles(storedUndated, undated.sources(), PeriodSet.EMPTY);
        // The periods that still follow their source. A companion whose main period was dropped or has expired is
        // removed with it, so its losses do not count.
        List<Integer> tracked = built.keySet().stream()
                .filter(period -> !undated.frozen(period)
                        && UndatedPeriods.mainPeriodOf(period)
                                .map(stored::containsKey)
                                .orElse(true))
                .toList();
        Set<String> vanishedFiles = PeriodStatus.lostFiles(dated.values().stream()
                .filter(status -> status.condition() == Condition.VANISHED && !status.frozen())
                .toList());
        boolean vanished = haveVanished(tracked, undated);
        for (int period : built.keySet()) {
            PeriodStatus status = status(period);
            List<PeriodFingerprint.Slice> lost = undated.shrunkSlices(period);
            if (undated.frozen(period)) {
                status = status.withFrozen(true).withLost(status.condition().isFresh() ? List.of() : lost);
                // A row whose time has since been filled in now counts in its dated period too, and the user must be
                // told.
                List<PeriodFingerprint.Slice> edited = undated.editedSlices(period);
                if (!edited.isEmpty()) {
                    status = status.withChangedFacts(describeFiles(edited.stream()) + " changed");
                }
            } else if (tracked.contains(period)
                    && lost.stream().anyMatch(slice -> vanished || vanishedFiles.contains(slice.location()))) {
                status = status.withLost(lost).with(Condition.VANISHED, PeriodComparison.describeLost(lost));
            } else if (status.condition() == Condition.VANISHED
                    && !status.change().lost().isEmpty()) {
                status = status.with(Condition.FACTS_CHANGED, status.cause());
            }
            periods.put(period, status);
        }
    }

    private boolean haveVanished(List<Integer> tracked, UndatedPeriods undated) {
        List<PeriodFingerprint> built = tracked.stream()
                .map(period -> status(period).built().orElseThrow().facts())
                .toList();
        List<PeriodFingerprint> listed = undated.sources().entrySet().stream()
                .filter(period -> !undated.frozen(period.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        return combined(built)
                .filter(rows -> comparison.hasVanished(Timeline.UNDATED, rows, combined(listed)))
                .isPresent();
    }

    private static Optional<PeriodFingerprint> combined(List<PeriodFingerprint> parts) {
        return parts.stream()
                .min(Comparator.comparingInt(PeriodFingerprint::revision))
                .map(oldest -> oldest.withSlices(
                        parts.stream().flatMap(rows -> rows.slices().stream()).toList()));
    }

    private void compareJoins(List<Segment> segments) {
        Map<Join, PeriodSet> candidates = new HashMap<>();
        cube.storedJoins().forEach(join -> candidates.put(join, periodsToCheck(join)));
        for (Join join : cube.storedJoins()) {
            if (joined(join).table().isEmpty()) {
                markEmptied(join);
            }
            String commits = joined(join).table().logPositions().stream()
                    .map(position -> " (" + position.describe() + ")")
                    .collect(Collectors.joining());
            new JoinStalenessChecker(
                            workspace,
                            cube,
                            join,
                            joined(join),
                            selected ->
                                    rows(selected, FactRead.plan(periods, selected, PeriodSet.EMPTY), List.of(join)))
                    .changedPeriods(segments, Objects.requireNonNull(candidates.get(join)))
                    .forEach((period, cause) -> periods.put(
                            period,
                            status(period)
                                    .withChangedJoin(join.table(), Condition.DIMENSION_CHANGED, cause + commits)));
        }
    }

    /**
     * The periods whose stored keys need a check: the fresh and appended ones, and the frozen ones, whose changes are reported to
     * the user.
     */
    private PeriodSet periodsToCheck(Join join) {
        // For frozen periods, two changes are expected and not reported: a snapshot that is deleted with its facts, and
        // a table that is deleted whole.
        boolean reported =
                join.snapshotKeys().isEmpty() && !joined(join).table().isEmpty();
        List<Integer> comparable = new ArrayList<>();
        stored.forEach((period, storedPeriod) -> {
            PeriodStatus status = status(period);
            if (status.frozen()
                    ? reported && storedPeriod.columnCondition().isFresh()
                    : status.condition().keepsBuiltRows()) {
                comparable.add(period);
            }
        });
        return PeriodSet.of(comparable);
    }

    /**
     * Marks periods as vanished if they matched rows of a table that is now empty, as it is when an export has just
     * begun. A build would otherwise replace all its attributes by NULL.
     */
    private void markEmptied(Join join) {
        stored.forEach((period, storedPeriod) -> {
            PeriodStatus status = status(period);
            if (!status.frozen()
                    && storedPeriod.layers().stream()
                            .flatMap(layer -> layer.keysOf(join.id()).stream())
                            .anyMatch(keys -> keys.matched().rows() > 0)
                    && !joined(join)
                            .input(period)
                            .equals(storedPeriod.built().joins().get(join.id()))) {
                emptiedTables.add(join.table());
                periods.put(
                        period,
                        status.withChangedJoin(join.table(), Condition.VANISHED, join.table() + " has no rows"));
            }
        });
    }

    /** A built slice of undated rows, with its file's new location if the file was renamed. */
    PeriodFingerprint.Slice withCurrentLocation(PeriodFingerprint.Slice slice, boolean frozen) {
        String location = (frozen ? renamedWithFrozenRows : renamedWithUndatedRows)
                .getOrDefault(slice.location(), slice.location());
        return new PeriodFingerprint.Slice(location, slice.rows(), slice.digest(), slice.correction());
    }

    Set<String> emptiedTables() {
        return Collections.unmodifiableSet(emptiedTables);
    }

    JoinedRowSource rows(PeriodSet selected, List<FactRead> reads, List<Join> joins) {
        return new JoinedRowSource(cube, source, workspace.engine().dialect(), selected, reads, joins, joined);
    }

    JoinedTable joined(Join join) {
        return Objects.requireNonNull(joined.get(join.id()));
    }

    private PeriodStatus status(int period) {
        return Objects.requireNonNull(periods.get(period));
    }

    public static String describeFiles(Stream<PeriodFingerprint.Slice> slices) {
        return PeriodComparison.describeFiles(slices);
    }
}
