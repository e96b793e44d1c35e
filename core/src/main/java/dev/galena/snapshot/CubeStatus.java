package dev.galena.snapshot;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.ExpiredPeriods;
import dev.galena.catalog.Segment;
import dev.galena.catalog.Warehouse;
import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Join;
import dev.galena.model.time.CalendarAge;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.source.PeriodFingerprint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** The result of comparing a cube's segments with one listing of its source: the status of each period. Immutable. */
public final class CubeStatus {
    private final CuboidLayout layout;
    private final CubeState state;
    private final List<Segment> segments;
    private final NavigableMap<Integer, PeriodStatus> periods;
    private final StalenessChecker stalenessChecker;
    private final PeriodSet covered;
    private final PeriodSet sealed;
    private final PeriodSet frozen;
    private final PeriodSet damaged;
    private final PeriodSet served;
    private final PeriodSet appended;
    private final PeriodSet irreplaceable;

    CubeStatus(
            CuboidLayout layout,
            CubeState state,
            List<Segment> segments,
            NavigableMap<Integer, PeriodStatus> periods,
            StalenessChecker stalenessChecker) {
        this.layout = layout;
        this.state = state;
        this.segments = segments;
        this.periods = Collections.unmodifiableNavigableMap(periods);
        this.stalenessChecker = stalenessChecker;
        covered = new PeriodSet(segments.stream().map(Segment::range).toList());
        frozen = where(PeriodStatus::frozen);
        PeriodSet sealedDates = state.settings().sealed();
        sealed = sealedDates
                .union(frozen)
                .union(PeriodSet.of(periods.headMap(Timeline.UNDATED).keySet().stream()
                        .filter(period -> UndatedPeriods.mainPeriodOf(period)
                                .filter(sealedDates::contains)
                                .isPresent())
                        .toList()));
        damaged = segments.isEmpty()
                ? PeriodSet.EMPTY
                : PeriodSet.of(state.damagedPeriods().keySet());
        // A frozen period is served even if a file of it is damaged, since it has no source to fall back on. A query
        // then fails only if it reads that file.
        served = where(period -> period.condition().isFresh())
                .union(frozen)
                .minus(PeriodSet.of(state.periodsWithWrongValues().keySet()));
        appended = withCondition(PeriodStatus.Condition.APPENDED).minus(frozen);
        irreplaceable = withCondition(PeriodStatus.Condition.VANISHED).union(sealed);
    }

    public CuboidLayout layout() {
        return layout;
    }

    public Cube cube() {
        return layout.cube();
    }

    public CubeState state() {
        return state;
    }

    /** The segments on the model's time axis, in order. */
    public List<Segment> segments() {
        return segments;
    }

    /** The segments that were built under other time settings. They answer no query. */
    public List<Segment> segmentsOnOtherAxis() {
        return segments.isEmpty() ? state.segments() : List.of();
    }

    /** Every period that has rows in the source or in the cube. */
    public NavigableMap<Integer, PeriodStatus> periods() {
        return periods;
    }

    public PeriodStatus period(int period) {
        return Objects.requireNonNull(periods.get(period));
    }

    public PeriodSet where(Predicate<PeriodStatus> test) {
        return PeriodSet.of(periods.entrySet().stream()
                .filter(entry -> test.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList());
    }

    public PeriodSet withCondition(PeriodStatus.Condition condition) {
        return where(period -> period.condition() == condition);
    }

    /** The periods that a build would bring up to date, including those that retention leaves out. */
    public PeriodSet needingBuild() {
        return where(period -> !period.frozen()
                && period.condition() != PeriodStatus.Condition.FRESH
                && period.condition() != PeriodStatus.Condition.VANISHED);
    }

    /**
     * The periods whose source may be deleted. They are rebuilt when it changes, like any others, until they are
     * {@link #frozen}.
     */
    public PeriodSet sealed() {
        return sealed;
    }

    /** The sealed periods that have lost part of their source. Nothing builds them again. */
    public PeriodSet frozen() {
        return frozen;
    }

    /** The periods that have lost their source without being frozen. They are removed only if a user confirms it. */
    public PeriodSet vanished() {
        return withCondition(PeriodStatus.Condition.VANISHED).minus(frozen);
    }

    /** The periods whose stored files or values are wrong, whatever their condition. */
    public PeriodSet damaged() {
        return damaged;
    }

    /** The joined tables that are now empty, although a period that is not frozen matched rows in them. */
    public Set<String> emptiedTables() {
        return stalenessChecker.emptiedTables();
    }

    /** The ranges of the segments, empty periods included. */
    public PeriodSet covered() {
        return covered;
    }

    /** The periods that queries read from the cube: the fresh and the frozen, except those with wrong values. */
    public PeriodSet served() {
        return served;
    }

    /** The periods whose rows are those in the cube and those of the files that they have gained. None is served. */
    public PeriodSet appended() {
        return appended;
    }

    /** The periods of which the cube may hold the only copy: the sealed and the vanished. */
    public PeriodSet irreplaceable() {
        return irreplaceable;
    }

    /** The newest period with data that is not in the future. Ages are counted from it. */
    public Optional<Integer> newest(Instant now) {
        return Optional.ofNullable(periods.floorKey(cube().timeline().periodOf(now)))
                .filter(period -> !Timeline.isUndated(period));
    }

    /** The dated periods that are older than an age. */
    public PeriodSet olderThan(Optional<CalendarAge> age, Instant now) {
        return age.flatMap(limit -> newest(now).map(newest -> cube().timeline().oldestWithin(newest, limit)))
                .map(first ->
                        PeriodSet.of(new PeriodRange(Timeline.UNDATED + 1, Math.max(first, Timeline.UNDATED + 2))))
                .orElse(PeriodSet.EMPTY);
    }

    /** The periods without a segment that retention leaves out. They stay out even if the newest data is deleted. */
    public PeriodSet expired(Instant now) {
        return olderThan(cube().definition().policy().retention(), now)
                .union(expiredEarlier())
                .minus(covered)
                .minus(exemptFromRetention(now));
    }

    /**
     * The periods whose source may be deleted, by a seal or by {@code seal_after}. Retention keeps them, unless the
     * model sets {@code expire_sealed}.
     */
    public PeriodSet exemptFromRetention(Instant now) {
        CubeDefinition.Policy policy = cube().definition().policy();
        return policy.expireSealed()
                ? PeriodSet.EMPTY
                : sealed.union(state.settings().sealScope()).union(olderThan(policy.sealAfter(), now));
    }

    /** The periods that earlier updates left out, unless the retention has been lengthened since. */
    public PeriodSet expiredEarlier() {
        return state.settings()
                .expiry()
                .filter(expiredPeriods -> expiredPeriods.isValidFor(cube()))
                .map(ExpiredPeriods::periods)
                .orElse(PeriodSet.EMPTY);
    }

    /**
     * A copy of a segment that records the source files which now hold its rows, as after a rename or a compaction.
     * Absent if those are the recorded ones, or if its roll-up is damaged.
     */
    public Optional<Segment> withCurrentFiles(Segment segment) {
        SortedMap<Integer, BuiltPeriod> records = new TreeMap<>(segment.periods());
        records.replaceAll((period, built) -> currentSlices(period, built)
                .filter(listed ->
                        !Set.copyOf(listed).equals(Set.copyOf(built.facts().slices())))
                .map(listed ->
                        new BuiltPeriod(built.build(), built.facts().withSlices(listed), built.joins(), built.totals()))
                .orElse(built));
        return records.equals(segment.periods()) || state.rollUpDamage(segment).isPresent()
                ? Optional.empty()
                : Optional.of(new Segment(
                        Warehouse.newId(),
                        segment.axis(),
                        segment.range(),
                        segment.parts(),
                        segment.appends(),
                        segment.rollUp(),
                        records));
    }

    /**
     * The slices to record for a period, if they can be told. A stale undated period gets its renames too: it has many
     * files, and a change to one must not hide that another was renamed. So does a frozen one, which would otherwise
     * take a trimmed file for a new one once the dated periods have recorded its new name.
     */
    private Optional<List<PeriodFingerprint.Slice>> currentSlices(int period, BuiltPeriod built) {
        PeriodStatus status = period(period);
        if (status.condition().isFresh() && !status.frozen()) {
            return status.source().map(PeriodFingerprint::slices);
        }
        return Timeline.isUndated(period)
                ? Optional.of(built.facts().slices().stream()
                        .map(slice -> stalenessChecker.withCurrentLocation(slice, status.frozen()))
                        .toList())
                : Optional.empty();
    }

    /** The source's rows for some periods, with these joins. */
    public JoinedRowSource rows(PeriodSet selected, List<Join> joins) {
        return rows(selected, PeriodSet.EMPTY, joins);
    }

    /**
     * The source's rows for some periods, with these joins.
     *
     * @param gainedOnly the selected periods of which only the gained files are read. They must be {@link #appended}.
     */
    public JoinedRowSource rows(PeriodSet selected, PeriodSet gainedOnly, List<Join> joins) {
        return stalenessChecker.rows(selected, FactRead.plan(periods, selected, gainedOnly), joins);
    }

    /** The source's rows that the layers of some fresh or {@link #appended} periods hold, with these joins. */
    public JoinedRowSource builtRows(PeriodSet selected, List<Join> joins) {
        return stalenessChecker.rows(
                selected, FactRead.planAsBuilt(periods, selected, selected.intersect(appended)), joins);
    }

    /** Where the rows of some periods come from. */
    public List<PeriodFingerprint.Slice> slices(PeriodSet selected) {
        return slices(selected, PeriodSet.EMPTY);
    }

    /** Where the rows come from that {@link #rows(PeriodSet, PeriodSet, List)} reads. */
    public List<PeriodFingerprint.Slice> slices(PeriodSet selected, PeriodSet gainedOnly) {
        return selected.periods().stream()
                .flatMap(period -> slicesOf(period, gainedOnly).stream())
                .toList();
    }

    /** How many rows {@link #rows(PeriodSet, PeriodSet, List)} reads. */
    public long rowCount(PeriodSet selected, PeriodSet gainedOnly) {
        long rows = 0;
        for (int period : selected.periods()) {
            for (PeriodFingerprint.Slice slice : slicesOf(period, gainedOnly)) {
                rows += slice.rows();
            }
        }
        return rows;
    }

    private List<PeriodFingerprint.Slice> slicesOf(int period, PeriodSet gainedOnly) {
        return gainedOnly.contains(period)
                ? period(period).change().added()
                : period(period).source().map(PeriodFingerprint::slices).orElse(List.of());
    }

    /**
     * Splits periods into batches of at most so many rows. A larger period is a batch by itself, and so is each one
     * below {@link Timeline#UNDATED}: see {@link JoinedRowSource#storedPeriod}.
     */
    public static List<PeriodSet> batches(PeriodSet selected, ToLongFunction<PeriodSet> rowsOf, long maxRows) {
        List<PeriodSet> batches = new ArrayList<>();
        List<Integer> batch = new ArrayList<>();
        long rows = 0;
        for (int period : selected.periods()) {
            long periodRows = rowsOf.applyAsLong(PeriodSet.of(PeriodRange.of(period)));
            if (!batch.isEmpty() && (rows + periodRows > maxRows || batch.get(0) < Timeline.UNDATED)) {
                batches.add(PeriodSet.of(batch));
                batch.clear();
                rows = 0;
            }
            batch.add(period);
            rows += periodRows;
        }
        if (!batch.isEmpty()) {
            batches.add(PeriodSet.of(batch));
        }
        return batches;
    }

    /** The version of a joined table that a build of a period would read now. */
    public BuiltPeriod.JoinInput joinInput(Join join, int period) {
        return stalenessChecker.joined(join).input(period);
    }
}
