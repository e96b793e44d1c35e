package dev.galena.lifecycle;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.Event;
import dev.galena.catalog.Segment;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.model.TimeRange;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.segment.SegmentPlan;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodFailure;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Says what the steps of an update do: as events for the cube's history, and as its report. */
final class UpdateReporter {
    static final String SOURCE_ROWS = "source_rows";

    private final String cube;
    private final Clock clock;
    private final List<Entry> done = new ArrayList<>();
    private final List<UpdateReport.Failure> failures = new ArrayList<>();
    private final List<PeriodFailure> failedPeriods = new ArrayList<>();
    private long rowsRead;

    /** One thing that a step does to a range. */
    record Entry(Action action, Timeline timeline, PeriodRange range, String why, String cause) {}

    UpdateReporter(String cube, Clock clock) {
        this.cube = cube;
        this.clock = clock;
    }

    static List<Entry> entries(Action action, Timeline timeline, PeriodSet periods, String why) {
        return periods.ranges().stream()
                .map(range -> new Entry(action, timeline, range, why, ""))
                .toList();
    }

    static List<Entry> entries(Action action, List<Segment> segments, String why) {
        return segments.stream()
                .map(segment -> new Entry(action, segment.axis().timeline(), segment.range(), why, ""))
                .toList();
    }

    static List<Entry> entries(SegmentPlan plan, CubeStatus status, String why) {
        Timeline timeline = status.cube().timeline();
        List<Entry> entries = new ArrayList<>();
        List<Integer> periods = plan.fromSource().union(plan.removed()).periods();
        List<PeriodStatus> undated =
                periods.stream().filter(Timeline::isUndated).map(status::period).toList();
        if (!undated.isEmpty()) {
            entries.add(undatedEntry(plan, undated, timeline, why));
        }
        for (int period : periods.subList(undated.size(), periods.size())) {
            PeriodStatus was = status.period(period);
            entries.add(new Entry(
                    plan.removed().contains(period) ? Action.REMOVED : Action.BUILT,
                    timeline,
                    PeriodRange.of(period),
                    why(was, why),
                    was.cause()));
        }
        PeriodSet after = new PeriodSet(plan.ranges());
        PeriodSet dropped = SegmentRanges.droppedBy(plan);
        if (!dropped.isEmpty()) {
            entries.addAll(entries(Action.DROPPED, timeline, dropped, why));
        } else if (plan.reshapes()
                && undated.isEmpty()
                && (plan.replaced().size() > 1 || !plan.fromSource().isEmpty())) {
            entries.addAll(entries(Action.MERGED, timeline, after, why));
        } else if (entries.isEmpty() && !plan.replaced().isEmpty()) {
            entries.addAll(entries(Action.RESHAPED, timeline, after, why.equals(DamageRepair.WHY) ? why : "model"));
        }
        return entries;
    }

    /** Users know of one undated period, however many are stored. */
    private static Entry undatedEntry(SegmentPlan plan, List<PeriodStatus> stored, Timeline timeline, String why) {
        Optional<PeriodStatus> vanished = stored.stream()
                .filter(period -> period.condition() == PeriodStatus.Condition.VANISHED)
                .findFirst();
        PeriodStatus was = vanished.orElse(stored.get(stored.size() - 1));
        boolean setApart = why.equals(UpdatePlanner.SEALED) && vanished.isEmpty();
        return new Entry(
                plan.fromSource().overlaps(PeriodSet.UNDATED) ? Action.BUILT : Action.REMOVED,
                timeline,
                PeriodSet.UNDATED.span(),
                setApart ? why : why(was, why),
                setApart ? "" : was.cause());
    }

    private static String why(PeriodStatus was, String ifFresh) {
        return was.condition() == PeriodStatus.Condition.FRESH
                ? ifFresh
                : was.condition().word();
    }

    /** The frozen periods whose changes, or whose rebuild, an update passes over. */
    static List<Entry> ignored(PeriodSet periods, CubeStatus status) {
        return periods.periods().stream()
                .map(period -> new Entry(
                        Action.IGNORED,
                        status.cube().timeline(),
                        Timeline.isUndated(period) ? PeriodSet.UNDATED.span() : PeriodRange.of(period),
                        status.period(period)
                                .change()
                                .other()
                                .map(PeriodStatus.Condition::word)
                                .orElse(UpdatePlanner.SEALED),
                        ""))
                .distinct()
                .toList();
    }

    /** The entries as history, with the totals that the segments have for them. */
    List<Event> events(List<Entry> entries, List<Segment> before, List<Segment> after) {
        String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        return entries.stream()
                .map(entry -> new Event(
                        now,
                        entry.action().word(),
                        TimeRange.of(entry.timeline(), entry.range()),
                        entry.why(),
                        entry.cause(),
                        totals(before, entry.range()),
                        totals(after, entry.range())))
                .toList();
    }

    /** Distinct counts and the like do not add up, so a range of several periods gives only its rows. */
    private static Map<String, String> totals(List<Segment> segments, PeriodRange range) {
        List<BuiltPeriod> periods = segments.stream()
                .flatMap(segment -> segment.periods().subMap(range.from(), range.to()).values().stream())
                .toList();
        Map<String, String> totals = new LinkedHashMap<>();
        if (!periods.isEmpty()) {
            totals.put(
                    SOURCE_ROWS,
                    Long.toString(periods.stream()
                            .mapToLong(period -> period.facts().rows())
                            .sum()));
        }
        if (periods.size() == 1) {
            totals.putAll(periods.get(0).totals());
        }
        return totals;
    }

    void add(List<Entry> entries) {
        entries.stream().filter(UpdateReporter::isReported).forEach(done::add);
    }

    void addRowsRead(List<Entry> entries, long rows) {
        rowsRead += entries.stream().allMatch(UpdateReporter::isReported) ? rows : 0;
    }

    /** Setting undated rows apart is part of sealing, and changes no answer. Only the history shows it. */
    private static boolean isReported(Entry entry) {
        return entry.action() == Action.IGNORED || !entry.why().equals(UpdatePlanner.SEALED);
    }

    void fail(GalenaException fault) {
        failures.add(UpdateReport.Failure.of(cube, fault));
    }

    boolean hasFailed(ErrorCode code) {
        return failures.stream().anyMatch(failure -> failure.code() == code);
    }

    /** One fault that fails many segments is told once. */
    void fail(PeriodFailure failure) {
        for (int i = 0; i < failedPeriods.size(); i++) {
            Optional<PeriodFailure> both = failedPeriods.get(i).mergedWith(failure);
            if (both.isPresent()) {
                failedPeriods.set(i, both.get());
                return;
            }
        }
        failedPeriods.add(failure);
    }

    /** In order of time, with neighbouring periods that were treated alike joined into ranges. */
    UpdateReport report() {
        List<Entry> joined = new ArrayList<>();
        done.sort(Comparator.comparing(Entry::action)
                .thenComparingInt(entry -> entry.range().from()));
        for (Entry entry : done) {
            Entry last = joined.isEmpty() ? entry : joined.get(joined.size() - 1);
            boolean byPeriod = entry.action() == Action.BUILT
                    || entry.action() == Action.REMOVED
                    || entry.action() == Action.IGNORED;
            if (byPeriod
                    && last.action() == entry.action()
                    && last.why().equals(entry.why())
                    && last.range().to() == entry.range().from()) {
                joined.set(
                        joined.size() - 1,
                        new Entry(last.action(), last.timeline(), last.range().span(entry.range()), last.why(), ""));
            } else {
                joined.add(entry);
            }
        }
        return new UpdateReport(
                joined.stream()
                        .map(entry -> new UpdateReport.Item(
                                entry.action(), cube, TimeRange.of(entry.timeline(), entry.range()), entry.why()))
                        .toList(),
                Stream.concat(
                                failedPeriods.stream().map(failure -> UpdateReport.Failure.of(cube, failure.fault())),
                                failures.stream())
                        .toList(),
                rowsRead);
    }
}
