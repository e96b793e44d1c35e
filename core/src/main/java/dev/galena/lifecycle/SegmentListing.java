package dev.galena.lifecycle;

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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cube's segments as they compare with the source now.
 *
 * @param gaps ranges that have source rows and no segment
 * @param expired such ranges that are past the retention, and so will not be built
 */
public record SegmentListing(List<Entry> segments, List<TimeRange> gaps, List<TimeRange> expired) {
    /** A segment has the first of these that holds: a part is damaged, a period is stale, all periods are sealed. */
    public enum State {
        FRESH,
        STALE,
        SEALED,
        DAMAGED;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One segment. All rows without a time are shown as one.
     *
     * @param stale its periods that differ from the source or the model, and that {@code sync} builds again or has to keep
     * @param sealed its ranges that are sealed
     * @param frozen those of them that have lost part of their source, and so no longer follow it
     */
    public record Entry(
            TimeRange range,
            State state,
            long sourceRows,
            long bytes,
            List<StalePeriod> stale,
            List<TimeRange> sealed,
            List<TimeRange> frozen,
            List<DamagedRange> damaged) {}

    /** A period that is behind the source or the model, with a word for why and a phrase for what changed. */
    public record StalePeriod(TimeRange range, String why, String cause) {}

    /**
     * A period whose stored files or values are wrong, or a whole segment whose roll-up is.
     *
     * @param repairable false if the source is gone too, so that only a backup can mend it
     */
    public record DamagedRange(TimeRange range, String cause, boolean repairable) {}

    public static SegmentListing of(CubeStatus status, Instant now) {
        Timeline timeline = status.cube().timeline();
        PeriodSet stale = stale(status);
        SortedMap<Integer, String> damage = status.state().damagedPeriods();
        List<Entry> entries = new ArrayList<>();
        byRange(status.segments())
                .forEach((range, segments) -> entries.add(entry(status, range, segments, stale, damage)));
        byRange(status.segmentsOnOtherAxis()).forEach((range, segments) -> entries.add(foreignEntry(range, segments)));
        PeriodSet uncovered = status.withCondition(Condition.UNBUILT).minus(status.covered());
        PeriodSet expired = uncovered.intersect(status.expired(now));
        return new SegmentListing(
                entries, TimeRange.listOf(timeline, uncovered.minus(expired)), TimeRange.listOf(timeline, expired));
    }

    /** The periods that follow the source and differ from it. Those whose only fault is damage are listed apart. */
    static PeriodSet stale(CubeStatus status) {
        return status.where(period ->
                !period.frozen() && period.condition() != Condition.FRESH && period.condition() != Condition.DAMAGED);
    }

    /** Only undated segments share a range. */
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
        List<DamagedRange> damaged = segments.stream()
                .flatMap(segment -> damageOf(status, segment, damage))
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
                TimeRange.listOf(timeline, status.frozen().intersect(own)),
                damaged);
    }

    private static Stream<DamagedRange> damageOf(
            CubeStatus status, Segment segment, SortedMap<Integer, String> damage) {
        Timeline timeline = status.cube().timeline();
        return Stream.concat(
                damage.subMap(segment.range().from(), segment.range().to()).entrySet().stream()
                        .map(period -> new DamagedRange(
                                TimeRange.of(timeline, PeriodRange.of(period.getKey())),
                                period.getValue(),
                                hasItsSource(status.period(period.getKey())))),
                status.state().rollUpDamage(segment).stream()
                        .map(cause -> new DamagedRange(TimeRange.of(timeline, segment.range()), cause, true)));
    }

    private static boolean hasItsSource(PeriodStatus period) {
        return !period.frozen() && period.condition() != Condition.VANISHED;
    }

    private static Entry foreignEntry(TimeRange range, List<Segment> segments) {
        return new Entry(
                range,
                State.STALE,
                segments.stream().mapToLong(Segment::sourceRows).sum(),
                segments.stream().mapToLong(Segment::bytes).sum(),
                List.of(new StalePeriod(range, "model", "the time settings or the zone changed")),
                List.of(),
                List.of(),
                List.of());
    }
}
