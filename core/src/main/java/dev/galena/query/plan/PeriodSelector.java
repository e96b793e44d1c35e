package dev.galena.query.plan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.galena.catalog.BuiltPeriod;
import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.model.TimeAxis;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimePoint;
import dev.galena.query.rewrite.TimeConditionEvaluator;
import dev.galena.query.rewrite.TimeSteps;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.InlineTable;
import dev.galena.source.Table;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.MinMaxPredicates;
import dev.galena.sql.Operator;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the periods that pass conditions on time. DuckDB evaluates all but a {@link DateComparison}, so casts and
 * functions behave as in the query. The result of each conjunct is cached, since those recur far more often than whole
 * conditions.
 */
public final class PeriodSelector {
    private static final int MAX_CACHED_SELECTIONS = 8192;

    private final Engine engine;
    private final Cancellation cancellation;
    /**
     * Lets statuses with equal time points share their cached selections. A commit makes a new status, but rarely
     * changes the points.
     */
    private final Cache<List<Object>, TimePoints> pointsByContent;

    private final LoadingCache<Object, Map<TimeAxis, TimePoints>> points;

    /**
     * The periods in which some or all rows pass.
     *
     * @param any the periods in which some row may pass
     * @param decidable the periods in which the time keys tell which rows pass
     * @param whole the periods in which every row passes
     */
    public record Selection(PeriodSet any, PeriodSet decidable, PeriodSet whole) {
        /** The selection of two conditions at once. */
        public Selection and(Selection other) {
            return new Selection(
                    any.intersect(other.any), decidable.intersect(other.decidable), whole.intersect(other.whole));
        }
    }

    private record TimePoints(
            PeriodSet periods,
            String sql,
            Optional<List<DateComparison.Span>> spans,
            Cache<Expression, Selection> selections,
            Cache<TimeSteps, PeriodSet> varying) {}

    public PeriodSelector(Engine engine) {
        this.engine = engine;
        cancellation = new Cancellation();
        pointsByContent =
                Caffeine.newBuilder().executor(Runnable::run).weakValues().build();
        points = Caffeine.newBuilder()
                .executor(Runnable::run)
                .weakKeys()
                .build(owner -> Collections.synchronizedMap(new IdentityHashMap<>()));
    }

    private PeriodSelector(PeriodSelector shared, Cancellation cancellation) {
        this.cancellation = cancellation;
        engine = shared.engine;
        pointsByContent = shared.pointsByContent;
        points = shared.points;
    }

    /** A selector for one statement, which can cancel a slow evaluation. It shares this selector's caches. */
    public PeriodSelector withCancellation(Cancellation statement) {
        return new PeriodSelector(this, statement);
    }

    /** Selects among the periods of a cube and of its source. */
    public Selection select(CubeStatus status, List<Expression> conditions) {
        return select(pointsOf(status), status.cube().time(), conditions);
    }

    /** The periods of a cube and of its source in which the time key cannot stand for the timestamp in some steps. */
    PeriodSet varying(CubeStatus status, TimeSteps steps) {
        return steps.isEmpty() ? PeriodSet.EMPTY : varying(status.cube().time(), pointsOf(status), steps);
    }

    private PeriodSet varying(TimeAxis time, TimePoints cached, TimeSteps steps) {
        PeriodSet varying = cached.varying().getIfPresent(steps);
        if (varying == null) {
            PeriodSet dated = cached.periods().minus(PeriodSet.UNDATED);
            try (Session session = engine.session(cancellation)) {
                varying = new VaryingPeriodFinder(time, cached.sql(), engine.dialect()).find(steps, dated, session);
            } catch (GalenaException fault) {
                requireFaultOfExpression(fault);
                // Only the source can tell whether the statement fails too.
                varying = dated;
            }
            cached.varying().put(steps, varying);
        }
        return varying;
    }

    private TimePoints pointsOf(CubeStatus status) {
        return pointsOf(status, status.cube().time(), () -> {
            Map<Integer, List<TimePoint>> all = new TreeMap<>();
            status.periods()
                    .forEach((period, cached) -> all.put(
                            period,
                            Stream.concat(
                                            cached.source().stream(),
                                            cached
                                                    .built()
                                                    .filter(built -> cached.frozen())
                                                    .map(BuiltPeriod::facts)
                                                    .stream())
                                    .flatMap(rows -> rows.points().stream())
                                    .distinct()
                                    .toList()));
            return all;
        });
    }

    /** Selects among the periods of a table. */
    Selection select(Table table, TimeAxis time, List<Expression> conditions) {
        TimePoints cached = pointsOf(
                table,
                time,
                () -> table.periods(time.spec()).entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().points())));
        return select(cached, time, conditions);
    }

    private TimePoints pointsOf(Object owner, TimeAxis time, Supplier<Map<Integer, List<TimePoint>>> source) {
        return points.get(owner).computeIfAbsent(time, key -> {
            TimePoints computed = points(time, source.get());
            return pointsByContent.get(List.of(time, computed.sql()), same -> computed);
        });
    }

    private Selection select(TimePoints cached, TimeAxis time, List<Expression> conditions) {
        Selection selection = new Selection(cached.periods(), cached.periods(), cached.periods());
        for (Expression condition : conditions) {
            for (Expression part : split(condition, time)) {
                selection = selection.and(select(time, cached, part));
            }
        }
        return selection;
    }

    /** BETWEEN as two comparisons, if both are plain. Others may convert their bounds to a common type. */
    private static List<Expression> split(Expression condition, TimeAxis time) {
        if (condition instanceof Expression.Operation range && range.operator() == Operator.BETWEEN) {
            Expression from = new Expression.Operation(Operator.GREATER_OR_EQUAL, range.operand(0), range.operand(1));
            Expression to = new Expression.Operation(Operator.LESS_OR_EQUAL, range.operand(0), range.operand(2));
            if (DateComparison.of(from, time).isPresent()
                    && DateComparison.of(to, time).isPresent()) {
                return List.of(from, to);
            }
        }
        return List.of(condition);
    }

    private Selection select(TimeAxis time, TimePoints cached, Expression condition) {
        // Computed outside the cache's lock, where another statement could wait for it beyond its own timeout.
        Selection selection = cached.selections().getIfPresent(condition);
        if (selection == null) {
            selection = evaluate(time, cached, condition);
            cached.selections().put(condition, selection);
        }
        return selection;
    }

    private static TimePoints points(TimeAxis time, Map<Integer, List<TimePoint>> byPeriod) {
        SqlType instant = time.keys().get(0).type();
        List<Field> fields = new ArrayList<>(List.of(
                new Field("period", SqlType.INTEGER), new Field("least", instant), new Field("greatest", instant)));
        IntStream.range(0, time.keys().size())
                .forEach(i -> fields.add(new Field(
                        TimeConditionEvaluator.keyName(i), time.keys().get(i).type())));
        List<List<Optional<String>>> values = new ArrayList<>();
        Set<Integer> periods = new HashSet<>();
        byPeriod.forEach((period, all) -> splitAtClockGaps(time, period, all).forEach(point -> {
            periods.add(period);
            values.add(InlineTable.numbered(
                    period,
                    Stream.concat(Stream.of(point.least(), point.greatest()), point.keys().stream())
                            .toList()));
        }));
        return new TimePoints(
                PeriodSet.of(periods),
                InlineTable.rows(fields, values),
                DateComparison.spans(time, byPeriod),
                boundedCache(),
                boundedCache());
    }

    private static <K, V> Cache<K, V> boundedCache() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(MAX_CACHED_SELECTIONS)
                .build();
    }

    /**
     * For a point that spans the end of an hour that the clocks skipped, adds one point for each side. Within one side,
     * conversion to TIMESTAMPTZ keeps the order of times, so the least and greatest time bound all others.
     */
    private static List<TimePoint> splitAtClockGaps(TimeAxis time, int period, List<TimePoint> points) {
        if (!TimeConditionEvaluator.hasSkippedTimes(time)) {
            return points;
        }

        List<TimePoint> all = new ArrayList<>(points);
        for (LocalDateTime end : time.timeline().clockGapEnds(period)) {
            for (TimePoint point : List.copyOf(all)) {
                if (wallClock(point.least()).isBefore(end)
                        && !wallClock(point.greatest()).isBefore(end)) {
                    all.add(new TimePoint(point.keys(), point.least(), text(end.minus(1, time.tick()))));
                    all.add(new TimePoint(point.keys(), text(end), point.greatest()));
                }
            }
        }
        return all;
    }

    private static LocalDateTime wallClock(Optional<String> text) {
        return LocalDateTime.parse(text.orElseThrow().replace(' ', 'T'));
    }

    private static Optional<String> text(LocalDateTime time) {
        return Optional.of(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time));
    }

    private Selection evaluate(TimeAxis time, TimePoints cached, Expression condition) {
        boolean decidedByKeys = TimeConditionEvaluator.isDecidedByKeys(condition, time);
        Optional<DateComparison> comparison = DateComparison.of(condition, time);
        if (comparison.isPresent() && cached.spans().isPresent()) {
            return comparison.get().select(cached.spans().get(), decidedByKeys);
        }
        MinMaxPredicates bounds = TimeConditionEvaluator.bounds(condition, time, engine.dialect());
        Optional<String> whereConstant = Optional.of(condition)
                .filter(written -> bounds.inexact())
                .flatMap(written -> TimeConditionEvaluator.steps(written, time, engine.dialect()))
                .map(steps -> "CASE WHEN NOT (" + varying(time, cached, steps).sqlContains("period") + ") THEN "
                        + isTrue(
                                time.withInstant(condition, new Expression.Column(TimeConditionEvaluator.keyName(0)))));
        Function<Expression, String> test = bound -> whereConstant
                .map(known -> known + " ELSE " + isTrue(bound) + " END")
                .orElseGet(() -> isTrue(bound));
        String sql = "SELECT period, bool_and(" + test.apply(bounds.all()) + ") FROM (" + cached.sql()
                + ") GROUP BY period HAVING bool_or(" + test.apply(bounds.any()) + ")";

        List<Integer> whole = new ArrayList<>();
        try (Session session = engine.session(cancellation)) {
            List<Integer> any = session.list(sql, row -> {
                int period = row.getInt(1);
                if (row.getBoolean(2)) {
                    whole.add(period);
                }
                return period;
            });
            return new Selection(PeriodSet.of(any), PeriodSet.of(decidedByKeys ? any : whole), PeriodSet.of(whole));
        } catch (GalenaException fault) {
            requireFaultOfExpression(fault);
            // The condition fails on some time value. Whether the query fails too depends on its other filters, so all
            // periods are read from the source.
            return new Selection(cached.periods(), PeriodSet.EMPTY, PeriodSet.EMPTY);
        }
    }

    /** An expression may fail on a value, or not bind once it is rewritten: some types compare equal, but have no order. */
    private static void requireFaultOfExpression(GalenaException fault) {
        if (fault.code() != ErrorCode.INVALID_VALUE && fault.code() != ErrorCode.INVALID_QUERY) {
            throw fault;
        }
    }

    private String isTrue(Expression condition) {
        return "coalesce(" + Sql.cast(engine.dialect().print(condition), SqlType.BOOLEAN) + ", false)";
    }
}
