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
import dev.galena.snapshot.PeriodFailureException;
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

/** Describes what an update does, both as events for the cube's history and as its {@link UpdateReport}. */
final class UpdateReporter {
    static final String SOURCE_ROWS = "source_rows";

    private final String cube;
    private final String user;
    private final Clock clock;
    private final List<Entry> reported = new ArrayList<>();
    private final List<UpdateReport.Failure> failures = new ArrayList<>();
    private final List<PeriodFailureException> failedPeriods = new ArrayList<>();
    private long rowsRead;

    /** One action on one range. The reason is a single word, and the cause says what changed. */
    record Entry(Action action, Timeline timeline, PeriodRange range, String reason, String cause) {}

    UpdateReporter(String cube, String user, Clock clock) {
        this.cube = cube;
        this.user = user;
        this.clock = clock;
    }

    static List<Entry> entries(Action action, Timeline timeline, PeriodSet periods, String reason) {
        return periods.ranges().stream()
                .map(range -> new Entry(action, timeline, range, reason, ""))
                .toList();
    }

    static List<Entry> entries(Action action, List<Segment> segments, String reason) {
        return segments.stream()
                .map(segment -> new Entry(action, segment.axis().timeline(), segment.range(), reason, ""))
                .toList();
    }

    static List<Entry> entries(SegmentPlan plan, CubeStatus status, String reason) {
        Timeline timeline = status.cube().timeline();
        List<Entry> entries = new ArrayList<>();
        List<Integer> periods = plan.fromSource().union(plan.removed()).periods();
        List<PeriodStatus> undated =
                periods.stream().filter(Timeline::isUndated).map(status::period).toList();
        if (!undated.isEmpty()) {
            entries.add(undatedEntry(plan, undated, timeline, reason));
        }
        for (int period : periods.subList(undated.size(), periods.size())) {
            PeriodStatus before = status.period(period);
            entries.add(new Entry(
                    plan.removed().contains(period) ? Action.REMOVED : Action.BUILT,
                    timeline,
                    PeriodRange.of(period),
                    reason(before, plan.appended().contains(period), reason),
                    before.cause()));
        }
        PeriodSet after = new PeriodSet(plan.ranges());
        PeriodSet dropped = SegmentRanges.droppedBy(plan);
        if (!dropped.isEmpty()) {
            entries.addAll(entries(Action.DROPPED, timeline, dropped, reason));
        } else if (plan.reshapes()
                && undated.isEmpty()
                && (plan.replaced().size() > 1 || !plan.fromSource().isEmpty())) {
            entries.addAll(entries(Action.MERGED, timeline, after, reason));
        } else if (reason.equals(PeriodStatus.Condition.APPENDED.word())) {
            entries.addAll(entries(Action.MERGED, timeline, after, reason));
        } else if (entries.isEmpty() && !plan.replaced().isEmpty()) {
            entries.addAll(
                    entries(Action.RESHAPED, timeline, after, reason.equals(DamageRepair.REASON) ? reason : "model"));
        }
        return entries;
    }

    /** One entry for all stored undated periods, since users see them as one. */
    private static Entry undatedEntry(SegmentPlan plan, List<PeriodStatus> stored, Timeline timeline, String reason) {
        Optional<PeriodStatus> vanished = stored.stream()
                .filter(period -> period.condition() == PeriodStatus.Condition.VANISHED)
                .findFirst();
        PeriodStatus before = vanished.orElse(stored.get(stored.size() - 1));
        boolean separatedBySeal = reason.equals(UpdatePlanner.SEALED) && vanished.isEmpty();
        return new Entry(
                plan.fromSource().overlaps(PeriodSet.UNDATED) ? Action.BUILT : Action.REMOVED,
                timeline,
                PeriodSet.UNDATED.span(),
                separatedBySeal ? reason : reason(before, plan.appended().contains(Timeline.UNDATED), reason),
                separatedBySeal ? "" : before.cause());
    }

    private static String reason(PeriodStatus before, boolean appended, String ifFresh) {
        if (before.condition() == PeriodStatus.Condition.APPENDED && !appended) {
            return PeriodStatus.Condition.FACTS_CHANGED.word();
        }
        return before.condition() == PeriodStatus.Condition.FRESH
                ? ifFresh
                : before.condition().word();
    }

    /** Entries for frozen periods that the update skips, although they changed or a rebuild was requested. */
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

    /** The entries as history events, with the totals of each range before and after. */
    List<Event> events(List<Entry> entries, List<Segment> before, List<Segment> after) {
        String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        return entries.stream()
                .map(entry -> new Event(
                        now,
                        entry.action().word(),
                        TimeRange.of(entry.timeline(), entry.range()),
                        entry.reason(),
                        entry.cause(),
                        totals(before, entry.range()),
                        totals(after, entry.range()),
                        Optional.of(user)))
                .toList();
    }

    /**
     * The totals of a range. Distinct counts and the like do not add up, so a range of several periods has only its row
     * count.
     */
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
        entries.stream().filter(UpdateReporter::isReported).forEach(reported::add);
    }

    void addRowsRead(List<Entry> entries, long rows) {
        rowsRead += entries.stream().allMatch(UpdateReporter::isReported) ? rows : 0;
    }

    /** Storing undated rows separately is part of sealing and changes no answer, so it appears only in the history. */
    private static boolean isReported(Entry entry) {
        return entry.action() == Action.IGNORED || !entry.reason().equals(UpdatePlanner.SEALED);
    }

    void addFailure(GalenaException fault) {
        failures.add(UpdateReport.Failure.of(cube, fault));
    }

    boolean hasFailed(ErrorCode code) {
        return failures.stream().anyMatch(failure -> failure.code() == code);
    }

    /** Adds a failure of some periods. An error that fails many segments is reported once. */
    void addFailure(PeriodFailureException failure) {
        for (int i = 0; i < failedPeriods.size(); i++) {
            Optional<PeriodFailureException> both = failedPeriods.get(i).mergedWith(failure);
            if (both.isPresent()) {
                failedPeriods.set(i, both.get());
                return;
            }
        }
        failedPeriods.add(failure);
    }

    /**
     * The report, ordered by action and then by time. Adjacent periods with the same action and reason become one
     * range.
     */
    UpdateReport report() {
        List<Entry> joined = new ArrayList<>();
        reported.sort(Comparator.comparing(Entry::action)
                .thenComparingInt(entry -> entry.range().from()));
        for (Entry entry : reported) {
            Entry last = joined.isEmpty() ? entry : joined.get(joined.size() - 1);
            boolean byPeriod = entry.action() == Action.BUILT
                    || entry.action() == Action.REMOVED
                    || entry.action() == Action.IGNORED;
            if (byPeriod
                    && last.action() == entry.action()
                    && last.reason().equals(entry.reason())
                    && last.range().to() == entry.range().from()) {
                joined.set(
                        joined.size() - 1,
                        new Entry(last.action(), last.timeline(), last.range().span(entry.range()), last.reason(), ""));
            } else {
                joined.add(entry);
            }
        }
        return new UpdateReport(
                joined.stream()
                        .map(entry -> new UpdateReport.Item(
                                entry.action(), cube, TimeRange.of(entry.timeline(), entry.range()), entry.reason()))
                        .toList(),
                Stream.concat(
                                failedPeriods.stream().map(failure -> UpdateReport.Failure.of(cube, failure.fault())),
                                failures.stream())
                        .toList(),
                rowsRead);
    }
}
