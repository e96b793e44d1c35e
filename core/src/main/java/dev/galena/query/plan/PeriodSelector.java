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
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.InlineTable;
import dev.galena.source.Table;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.MinMaxPredicates;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the periods that pass conditions about time. DuckDB evaluates them, so casts and functions act as in the query. */
public final class PeriodSelector {
    private static final int SELECTIONS_KEPT = 8192;

    private final Engine engine;
    private final Cancellation cancellation;
    /** A commit makes a new status, but mostly leaves the points, and so the selections, as they were. */
    private final Cache<List<Object>, Points> alike;

    private final LoadingCache<Object, Map<TimeAxis, Points>> points;

    /**
     * The periods by how much of them passes.
     *
     * @param any those of which some row may pass
     * @param decidable those in which the time keys tell which rows pass
     * @param whole those of which every row passes
     */
    public record Selection(PeriodSet any, PeriodSet decidable, PeriodSet whole) {
        /** The selection of two conditions at once. */
        public Selection and(Selection other) {
            return new Selection(
                    any.intersect(other.any), decidable.intersect(other.decidable), whole.intersect(other.whole));
        }
    }

    private record Points(PeriodSet periods, String sql, Cache<List<Expression>, Selection> selections) {}

    public PeriodSelector(Engine engine) {
        this.engine = engine;
        cancellation = new Cancellation();
        alike = Caffeine.newBuilder().executor(Runnable::run).weakValues().build();
        points = Caffeine.newBuilder()
                .executor(Runnable::run)
                .weakKeys()
                .build(owner -> Collections.synchronizedMap(new IdentityHashMap<>()));
    }

    private PeriodSelector(PeriodSelector shared, Cancellation cancellation) {
        this.cancellation = cancellation;
        engine = shared.engine;
        alike = shared.alike;
        points = shared.points;
    }

    /** The selector for one statement, whose conditions may take any time to evaluate. It shares what is known. */
    public PeriodSelector cancelledBy(Cancellation statement) {
        return new PeriodSelector(this, statement);
    }

    /** Over the periods of a cube and of its source. */
    public Selection select(CubeStatus status, List<Expression> conditions) {
        return select(status, status.cube().time(), conditions, () -> {
            Map<Integer, List<TimePoint>> all = new TreeMap<>();
            status.periods()
                    .forEach((period, known) -> all.put(
                            period,
                            Stream.concat(
                                            known.source().stream(),
                                            known
                                                    .built()
                                                    .filter(built -> known.frozen())
                                                    .map(BuiltPeriod::facts)
                                                    .stream())
                                    .flatMap(rows -> rows.points().stream())
                                    .distinct()
                                    .toList()));
            return all;
        });
    }

    /** Over the periods of a table. */
    Selection select(Table table, TimeAxis time, List<Expression> conditions) {
        return select(
                table,
                time,
                conditions,
                () -> table.periods(time.probe()).entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().points())));
    }

    private Selection select(
            Object owner, TimeAxis time, List<Expression> conditions, Supplier<Map<Integer, List<TimePoint>>> source) {
        Points known = points.get(owner).computeIfAbsent(time, key -> {
            Points made = points(time, source.get());
            return alike.get(List.of(time, made.sql()), same -> made);
        });
        if (conditions.isEmpty()) {
            return new Selection(known.periods(), known.periods(), known.periods());
        }
        // Not computed within the cache, where another statement could wait for it past its own timeout.
        Selection selection = known.selections().getIfPresent(conditions);
        if (selection == null) {
            selection = evaluate(time, known, conditions);
            known.selections().put(conditions, selection);
        }
        return selection;
    }

    private static Points points(TimeAxis time, Map<Integer, List<TimePoint>> byPeriod) {
        SqlType instant = time.keys().get(0).type();
        List<Field> fields = new ArrayList<>(List.of(
                new Field("period", SqlType.INTEGER), new Field("least", instant), new Field("greatest", instant)));
        IntStream.range(0, time.keys().size())
                .forEach(i -> fields.add(new Field(
                        TimeConditionEvaluator.keyName(i), time.keys().get(i).type())));
        List<List<Optional<String>>> values = new ArrayList<>();
        Set<Integer> periods = new HashSet<>();
        byPeriod.forEach((period, all) -> withSidesOfGaps(time, period, all).forEach(point -> {
            periods.add(period);
            values.add(InlineTable.numbered(
                    period,
                    Stream.concat(Stream.of(point.least(), point.greatest()), point.keys().stream())
                            .toList()));
        }));
        return new Points(
                PeriodSet.of(periods),
                InlineTable.rows(fields, values),
                Caffeine.newBuilder()
                        .executor(Runnable::run)
                        .maximumSize(SELECTIONS_KEPT)
                        .build());
    }

    /**
     * Adds, for a point that spans the end of a skipped hour, a point for each side. Within a side, converting to
     * TIMESTAMPTZ keeps the order of times, so the least and the greatest bound them all.
     */
    private static List<TimePoint> withSidesOfGaps(TimeAxis time, int period, List<TimePoint> points) {
        if (!TimeConditionEvaluator.hasSkippedTimes(time)) {
            return points;
        }
        ChronoUnit tick = switch (time.keys().get(0).type().name()) {
            case "TIMESTAMP_S" -> ChronoUnit.SECONDS;
            case "TIMESTAMP_MS" -> ChronoUnit.MILLIS;
            default -> ChronoUnit.MICROS;
        };
        List<TimePoint> all = new ArrayList<>(points);
        for (LocalDateTime end : time.timeline().clockGapEnds(period)) {
            for (TimePoint point : List.copyOf(all)) {
                if (wallClock(point.least()).isBefore(end)
                        && !wallClock(point.greatest()).isBefore(end)) {
                    all.add(new TimePoint(point.keys(), point.least(), text(end.minus(1, tick))));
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

    private Selection evaluate(TimeAxis time, Points known, List<Expression> conditions) {
        List<Expression> undecidable = conditions.stream()
                .filter(condition -> !TimeConditionEvaluator.isDecidedByKeys(condition, time))
                .toList();
        MinMaxPredicates all = TimeConditionEvaluator.bounds(Expression.and(conditions), time, engine.dialect());
        String sql = "SELECT period, bool_and("
                + isTrue(TimeConditionEvaluator.bounds(Expression.and(undecidable), time, engine.dialect())
                        .all()) + "), bool_and(" + isTrue(all.all()) + ") FROM (" + known.sql()
                + ") GROUP BY period HAVING bool_or(" + isTrue(all.any()) + ")";
        List<Integer> decidable = new ArrayList<>();
        List<Integer> whole = new ArrayList<>();
        try (Session session = engine.session(cancellation)) {
            List<Integer> any = session.list(sql, row -> {
                int period = row.getInt(1);
                if (row.getBoolean(2)) {
                    decidable.add(period);
                }
                if (row.getBoolean(3)) {
                    whole.add(period);
                }
                return period;
            });
            return new Selection(PeriodSet.of(any), PeriodSet.of(decidable), PeriodSet.of(whole));
        } catch (GalenaException fault) {
            if (fault.code() != ErrorCode.INVALID_VALUE) {
                throw fault;
            }
            // It fails on some time value. Whether the query does depends on its other filters, so the source decides.
            return new Selection(known.periods(), PeriodSet.EMPTY, PeriodSet.EMPTY);
        }
    }

    private String isTrue(Expression condition) {
        return "coalesce(" + Sql.cast(engine.dialect().print(condition), SqlType.BOOLEAN) + ", false)";
    }
}
