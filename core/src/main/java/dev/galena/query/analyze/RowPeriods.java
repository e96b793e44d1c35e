package dev.galena.query.analyze;

import dev.galena.model.StarSchema;
import dev.galena.model.time.CoveredPeriods;
import dev.galena.model.time.MergeWindow;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.PeriodTransform;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.CubeStatus;
import dev.galena.sql.Expression;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The sets of periods that a block's result rows can cover, numbered from 0. Rows that have the same time keys share
 * one set.
 */
final class RowPeriods {
    private final TimeUsage usage;
    private final Timeline timeline;
    private final PeriodSet withData;
    private final Optional<Integer> newest;
    private final int current;
    private final Calendar calendar;
    private final List<PeriodSet> sets = new ArrayList<>();
    private final List<List<Integer>> lookUpRows = new ArrayList<>();

    RowPeriods(SplitContext context, TimeUsage usage, List<MeasureTerm> terms) {
        this.usage = usage;
        CubeStatus status = usage.status();
        timeline = status.cube().timeline();
        withData = periodsWithData(context, status);
        current = timeline.periodOf(context.snapshot().workspace().clock().instant());
        newest = lastThrough(withData, current);
        List<Expression> conditions = new ArrayList<>(usage.timeConditions());
        terms.forEach(term -> conditions.addAll(usage.timeConditionsOf(term)));
        calendar = new Calendar(context, usage, nearData(terms), conditions);
        GroupedRows byTime = usage.byTime();
        calendar.keyFinerThanPeriods(usage.timeConditions()).ifPresent(key -> {
            throw usage.refusal(
                    byTime.keys().get(key),
                    "is finer than the cube's grain. Group by the "
                            + timeline.grain().word() + ", or by something coarser.");
        });
        byTime.sets().forEach(keys -> addSets(keys, byTime.levelOf(keys)));
    }

    /** The dated periods with fact rows. For a reader, rows that they may not see do not count. */
    private static PeriodSet periodsWithData(SplitContext context, CubeStatus status) {
        String facts = status.cube().star().factTable();
        if (context.snapshot()
                .grants()
                .filter(grants -> grants.restrictRows(facts))
                .isEmpty()) {
            return PeriodSet.of(
                    status.periods().tailMap(Timeline.UNDATED, false).keySet());
        }
        Relation rows = new RestrictedTables(
                        context.snapshot(), context.snapshot().grants().get())
                .withAllColumns(AnalyzedStatement.tableReference(facts, StarSchema.FACT, List.of()));
        Query periods =
                Query.Select.of(List.of(status.cube().time().period()), rows).distinct(context.dialect());
        return PeriodSet.of(context.rows(periods).stream()
                        .flatMap(row -> Stream.ofNullable((Integer) row.get(0)))
                        .toList())
                .minus(PeriodSet.UNDATED);
    }

    /**
     * The whole months from which a term can reach data. A stray date must not add the centuries up to it. The further
     * year finds the end of a row whose periods recur, such as every January's.
     */
    private PeriodSet nearData(List<MeasureTerm> terms) {
        if (withData.isEmpty()) {
            return withData;
        }
        long days = terms.stream()
                .mapToLong(term -> term.transforms().stream()
                        .mapToLong(transform -> transform.reach().toDays() + 1)
                        .sum())
                .max()
                .orElse(0);
        PeriodSet near = new PeriodSet(withData.ranges().stream()
                .map(range -> months(range, 366, days + 366))
                .toList());
        // With data in the future, periods without any tell whether a row lies wholly in the future too.
        return readsClock()
                ? near.union(PeriodSet.of(months(PeriodRange.of(current), 366, 0)))
                : near.intersect(months(withData.span(), 0, days));
    }

    private PeriodRange months(PeriodRange range, long daysBefore, long daysAfter) {
        int first = timeline.periodOf(timeline.start(range.from()).minusDays(daysBefore));
        int last = timeline.periodOf(timeline.start(range.to()).plusDays(daysAfter));
        return timeline.window(MergeWindow.MONTH, first).span(timeline.window(MergeWindow.MONTH, last));
    }

    private void addSets(List<Integer> keys, int level) {
        List<PeriodSet> groups = calendar.groups(usage.timeConditions(), keys);
        if (keys.isEmpty()) {
            lookUpRows.add(List.of(level, 0, sets.size()));
            sets.add(PeriodSet.unionOf(groups.stream()));
            return;
        }
        for (PeriodSet group : groups) {
            List<Integer> own = group.intersect(withData).periods();
            if (!own.isEmpty()) {
                own.forEach(period -> lookUpRows.add(List.of(level, period, sets.size())));
                sets.add(group);
            }
        }
    }

    /** For each grouping set and each period with data: the level, the period, and the number of the set. */
    List<List<Integer>> lookUpRows() {
        return lookUpRows;
    }

    /** Whether the cube has data in the future, so that its newest data changes as time passes. */
    boolean readsClock() {
        return !withData.isEmpty() && !newest.equals(Optional.of(withData.span().to() - 1));
    }

    /** The periods that a term reads for each set. */
    PeriodMapping mapping(MeasureTerm term) {
        PeriodSet passing = PeriodSet.unionOf(calendar.groups(usage.timeConditionsOf(term), List.of()).stream());
        List<PeriodSet> read = new ArrayList<>();
        for (PeriodSet set : sets) {
            PeriodSet own = set.intersect(passing);
            CoveredPeriods covered = new CoveredPeriods(own, end(own));
            for (PeriodTransform transform : term.transforms()) {
                covered = transform.apply(covered, timeline);
            }
            read.add(withData.isEmpty() ? withData : covered.periods().intersect(withData.span()));
        }
        return new PeriodMapping(read);
    }

    /** Data in the future counts only for a row that lies wholly in the future. */
    private Optional<Integer> end(PeriodSet periods) {
        if (periods.isEmpty()) {
            return Optional.empty();
        }
        return periods.span().from() > current
                ? lastThrough(periods, withData.span().to() - 1)
                : newest.flatMap(limit -> lastThrough(periods, limit));
    }

    private static Optional<Integer> lastThrough(PeriodSet periods, int limit) {
        return Optional.of(periods.intersect(new PeriodRange(Timeline.UNDATED, limit + 1)))
                .filter(earlier -> !earlier.isEmpty())
                .map(earlier -> earlier.span().to() - 1);
    }
}
