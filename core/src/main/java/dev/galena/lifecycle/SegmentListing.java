package dev.galena.lifecycle;

import dev.galena.catalog.CubeState;
import dev.galena.catalog.Segment;
import dev.galena.model.TimeRange;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.snapshot.PeriodStatus.Condition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cube's segments, compared with the source as it is now.
 *
 * @param gaps ranges that have source rows and no segment
 * @param expired such ranges that are past the retention, and so will not be built
 */
public record SegmentListing(List<Entry> segments, List<TimeRange> gaps, List<TimeRange> expired) {
    /**
     * A segment is DAMAGED if any part is damaged, else STALE if any period is stale, else SEALED if all periods are
     * sealed, else FRESH. It is UNCHECKED instead of FRESH if it could not be compared with the source.
     */
    public enum State {
        FRESH,
        STALE,
        SEALED,
        DAMAGED,
        UNCHECKED;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One segment. The segments of undated rows are shown as one.
     *
     * @param stale its periods that differ from the source or the model; {@code sync} rebuilds them, unless their
     *     source has vanished
     * @param sealed its ranges that are sealed
     * @param frozen the sealed ranges that have lost part of their source, and so are never rebuilt
     * @param ignored the frozen periods whose source has also changed, so that answers lack that change
     */
    public record Entry(
            TimeRange range,
            State state,
            long sourceRows,
            long bytes,
            List<StalePeriod> stale,
            List<TimeRange> sealed,
            List<TimeRange> frozen,
            List<DamagedRange> damaged,
            List<StalePeriod> ignored) {}

    /**
     * A period that differs from the source or the model. {@code why} is a one-word reason, and {@code cause} says what
     * changed.
     */
    public record StalePeriod(TimeRange range, String why, String cause) {}

    /**
     * A period whose stored files or values are wrong, or a whole segment whose roll-up is.
     *
     * @param repairable false if the source is gone too, so that only a backup can restore it
     */
    public record DamagedRange(TimeRange range, String cause, boolean repairable) {}

    public static SegmentListing of(CubeStatus status, Instant now) {
        Timeline timeline = status.cube().timeline();
        PeriodSet stale = stale(status);
        SortedMap<Integer, String> damage = status.state().damagedPeriods();
        List<Entry> entries = new ArrayList<>();
        byRange(status.segments())
                .forEach((range, segments) -> entries.add(entry(status, range, segments, stale, damage)));
        byRange(status.segmentsOnOtherAxis())
                .forEach((range, segments) -> entries.add(entryOnOtherAxis(range, segments)));
        PeriodSet uncovered = status.withCondition(Condition.UNBUILT).minus(status.covered());
        PeriodSet expired = uncovered.intersect(status.expired(now));
        return new SegmentListing(
                entries, TimeRange.listOf(timeline, uncovered.minus(expired)), TimeRange.listOf(timeline, expired));
    }

    /** What the catalog alone says, for when the source cannot be read. No period is stale or frozen in it, and all damage counts as repairable. */
    public static SegmentListing stored(CubeState state) {
        SortedMap<Integer, String> damage = state.damagedPeriods();
        List<Entry> entries = new ArrayList<>();
        byRange(state.segments()).forEach((range, segments) -> {
            PeriodSet own = SegmentRanges.of(segments);
            PeriodSet sealed = state.settings().sealed().intersect(own);
            List<DamagedRange> damaged = damageOf(state, segments, damage, period -> true);
            State intact = sealed.containsAll(own) ? State.SEALED : State.UNCHECKED;
            entries.add(new Entry(
                    range,
                    damaged.isEmpty() ? intact : State.DAMAGED,
                    segments.stream().mapToLong(Segment::sourceRows).sum(),
                    segments.stream().mapToLong(Segment::bytes).sum(),
                    List.of(),
                    TimeRange.listOf(segments.get(0).axis().timeline(), sealed),
                    List.of(),
                    damaged,
                    List.of()));
        });
        return new SegmentListing(entries, List.of(), List.of());
    }

    /** The ranges and their states, with zero for each size and no causes. Those tell of rows, files and keys. */
    public SegmentListing withTimesOnly() {
        UnaryOperator<List<StalePeriod>> withoutCauses = periods -> periods.stream()
                .map(period -> new StalePeriod(period.range(), period.why(), ""))
                .toList();
        return new SegmentListing(
                segments.stream()
                        .map(segment -> new Entry(
                                segment.range(),
                                segment.state(),
                                0,
                                0,
                                withoutCauses.apply(segment.stale()),
                                segment.sealed(),
                                segment.frozen(),
                                segment.damaged().stream()
                                        .map(damage -> new DamagedRange(damage.range(), "", damage.repairable()))
                                        .toList(),
                                withoutCauses.apply(segment.ignored())))
                        .toList(),
                gaps,
                expired);
    }

    /** The periods that differ from the source and are not frozen. A period that is only damaged is not stale. */
    static PeriodSet stale(CubeStatus status) {
        return status.where(period ->
                !period.frozen() && period.condition() != Condition.FRESH && period.condition() != Condition.DAMAGED);
    }

    /** Groups segments by the range that users see. Only undated segments share one. */
    private static Map<TimeRange, List<Segment>> byRange(List<Segment> segments) {
        return segments.stream()
                .collect(Collectors.groupingBy(
                        segment -> TimeRange.of(segment.axis().timeline(), segment.range()),
                        LinkedHashMap::new,
                        Collectors.toList()));
    }

    private static Entry entry(
            CubeStatus status,
            TimeRange range,
            List<Segment> segments,
            PeriodSet allStale,
            SortedMap<Integer, String> damage) {
        Timeline timeline = status.cube().timeline();
        PeriodSet own = SegmentRanges.of(segments);
        List<StalePeriod> stale = allStale.intersect(own).periods().stream()
                .map(period -> new StalePeriod(
                        TimeRange.of(timeline, PeriodRange.of(period)),
                        status.period(period).condition().word(),
                        status.period(period).cause()))
                .distinct()
                .toList();
        List<DamagedRange> damaged =
                damageOf(status.state(), segments, damage, period -> stillHasSource(status.period(period)));
        PeriodSet frozen = status.frozen().intersect(own);
        List<StalePeriod> ignored = frozen.periods().stream()
                .flatMap(period -> status.period(period).change().other().stream()
                        .map(change -> new StalePeriod(
                                TimeRange.of(timeline, PeriodRange.of(period)),
                                change.word(),
                                status.period(period).cause())))
                .distinct()
                .toList();
        PeriodSet sealed = status.sealed().intersect(own);
        boolean allSealed = !sealed.isEmpty()
                && sealed.containsAll(
                        range.from().isPresent()
                                ? own
                                : PeriodSet.unionOf(segments.stream().map(Segment::builtPeriods)));
        State state;
        if (!damaged.isEmpty()) {
            state = State.DAMAGED;
        } else if (!stale.isEmpty()) {
            state = State.STALE;
        } else {
            state = allSealed ? State.SEALED : State.FRESH;
        }
        return new Entry(
                range,
                state,
                segments.stream().mapToLong(Segment::sourceRows).sum(),
                segments.stream().mapToLong(Segment::bytes).sum(),
                stale,
                TimeRange.listOf(timeline, sealed),
                TimeRange.listOf(timeline, frozen),
                damaged,
                ignored);
    }

    private static List<DamagedRange> damageOf(
            CubeState state, List<Segment> segments, SortedMap<Integer, String> damage, IntPredicate repairable) {
        Timeline timeline = segments.get(0).axis().timeline();
        return segments.stream()
                .flatMap(segment -> Stream.concat(
                        damage.subMap(segment.range().from(), segment.range().to()).entrySet().stream()
                                .map(period -> new DamagedRange(
                                        TimeRange.of(timeline, PeriodRange.of(period.getKey())),
                                        period.getValue(),
                                        repairable.test(period.getKey()))),
                        state.rollUpDamage(segment).stream()
                                .map(cause -> new DamagedRange(
                                        TimeRange.of(timeline, segment.range()),
                                        cause,
                                        // A roll-up is made again from its periods.
                                        damage
                                                .subMap(
                                                        segment.range().from(),
                                                        segment.range().to())
                                                .keySet()
                                                .stream()
                                                .allMatch(repairable::test)))))
                .distinct()
                .toList();
    }

    private static boolean stillHasSource(PeriodStatus period) {
        return !period.frozen() && period.condition() != Condition.VANISHED;
    }

    private static Entry entryOnOtherAxis(TimeRange range, List<Segment> segments) {
        return new Entry(
                range,
                State.STALE,
                segments.stream().mapToLong(Segment::sourceRows).sum(),
                segments.stream().mapToLong(Segment::bytes).sum(),
                List.of(new StalePeriod(range, "model", "the time settings or the zone changed")),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }
}
