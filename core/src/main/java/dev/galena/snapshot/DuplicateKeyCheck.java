package dev.galena.snapshot;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.Cube;
import dev.galena.model.Join;
import dev.galena.model.time.PeriodSet;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the keys for which a fact row matches several rows of a joined table. */
public final class DuplicateKeyCheck {
    private static final int KEYS_SHOWN = 3;

    private DuplicateKeyCheck() {}

    /** The periods in which one join multiplies fact rows, each with one of the offending keys. */
    record Duplicates(Cube cube, Join join, NavigableMap<Integer, String> keys) {
        PeriodSet periods() {
            return PeriodSet.of(keys.keySet());
        }

        Optional<Duplicates> mergedWith(Duplicates other) {
            if (!join.id().equals(other.join.id())) {
                return Optional.empty();
            }
            NavigableMap<Integer, String> both = new TreeMap<>(keys);
            both.putAll(other.keys);
            return Optional.of(new Duplicates(cube, join, both));
        }

        GalenaException fault() {
            List<String> distinct = keys.values().stream().distinct().toList();
            return new GalenaException(
                    ErrorCode.DUPLICATE_KEY,
                    "Cannot build " + cube.timeline().format(periods()) + " of " + cube.name() + ": " + join.table()
                            + " has several rows for "
                            + distinct.stream().limit(KEYS_SHOWN).collect(Collectors.joining(" and for "))
                            + (distinct.size() > KEYS_SHOWN ? " and for other keys" : "")
                            + ", so a fact row would count more than once. Remove the duplicates, or narrow the join's condition.");
        }
    }

    /**
     * The error with which a build of these periods would fail, if any. It reads their fact rows only if a joined table
     * has a duplicate key.
     */
    public static Optional<GalenaException> checkBeforeBuild(Snapshot snapshot, CubeStatus status, PeriodSet periods) {
        if (periods.isEmpty()) {
            return Optional.empty();
        }
        Dialect dialect = snapshot.dialect();
        JoinedRowSource source = status.rows(periods, status.cube().storedJoins());
        try (Session session = snapshot.workspace().engine().session()) {
            Optional<Duplicates> found = firstJoinWithDuplicates(
                    status.cube(),
                    source.joins(),
                    join -> hasDuplicateKey(session, dialect, source, join),
                    index -> session.texts(session.declare(duplicatesQuery(dialect, status.cube(), source, index))));
            SourceReadRetry.requireUnchanged(source.files());
            return found.map(Duplicates::fault);
        } catch (GalenaException fault) {
            throw SourceReadRetry.explain(fault, source.files());
        }
    }

    private static boolean hasDuplicateKey(Session session, Dialect dialect, JoinedRowSource source, Join join) {
        List<String> keys =
                join.keys().stream().map(key -> dialect.print(key.right())).toList();
        return session.number("SELECT count(*) FROM (SELECT 1 FROM " + session.declare(source.joined(join)) + " WHERE "
                        + Sql.noneNull(keys)
                        + " GROUP BY " + String.join(", ", keys) + " HAVING count(*) > 1)")
                > 0;
    }

    /**
     * Searches the joins that pass a test, in order. The function runs {@link #duplicatesQuery} for the join at an
     * index.
     */
    private static Optional<Duplicates> firstJoinWithDuplicates(
            Cube cube,
            List<Join> joins,
            Predicate<Join> mayHaveDuplicates,
            IntFunction<List<List<@Nullable String>>> findDuplicates) {
        for (int i = 0; i < joins.size(); i++) {
            Join join = joins.get(i);
            if (mayHaveDuplicates.test(join)) {
                NavigableMap<Integer, String> keys = new TreeMap<>();
                findDuplicates
                        .apply(i)
                        .forEach(row -> keys.put(
                                Integer.valueOf(Objects.requireNonNull(row.get(0))), String.valueOf(row.get(1))));
                if (!keys.isEmpty()) {
                    return Optional.of(new Duplicates(cube, join, keys));
                }
            }
        }
        return Optional.empty();
    }

    /**
     * Explains why a build read another number of rows than the listing counted: a duplicate key, or else a damaged
     * file.
     */
    public static PeriodFailureException explainRowCount(
            Workspace workspace,
            Cube cube,
            List<JoinedRowSource> pieces,
            PeriodSet periods,
            Cancellation cancellation) {
        Optional<Duplicates> found = firstJoinWithDuplicates(cube, cube.storedJoins(), join -> true, index -> {
            List<QueryBatchTask> tasks = pieces.stream()
                    .map(piece -> new QueryBatchTask(
                            Map.of(), List.of(duplicatesQuery(workspace.engine().dialect(), cube, piece, index))))
                    .toList();
            return QueryBatchTask.run(workspace, cube, tasks, cancellation).stream()
                    .flatMap(answers -> answers.get().byQuery().values().stream())
                    .flatMap(rows -> rows.get().stream())
                    .toList();
        });
        if (found.isPresent()) {
            return new PeriodFailureException(found.get());
        }
        return new PeriodFailureException(
                periods,
                new GalenaException(
                        ErrorCode.SOURCE_UNREADABLE,
                        "Cannot build " + cube.timeline().format(periods) + " of " + cube.name() + ": the files of "
                                + cube.star().factTable()
                                + " gave another number of rows than when they were first read. Check them for damage."));
    }

    /** A query for one key that matches several rows, for each period that has any. */
    private static SqlWithFiles duplicatesQuery(Dialect dialect, Cube cube, JoinedRowSource source, int index) {
        List<Join> earlier = source.joins().subList(0, index);
        Join join = source.joins().get(index);
        Expression condition = Expression.and(join.conditions());
        List<Expression.Column> leftColumns = condition.columns().stream()
                .filter(column -> !join.owns(column))
                .toList();
        UnaryOperator<Expression> inDistinctRows = expression -> expression.replaceColumns(column ->
                join.owns(column) ? column : new Expression.Column("fact", "c" + leftColumns.indexOf(column)));
        SqlWithFiles facts = source.from(earlier)
                .map(from -> "SELECT DISTINCT "
                        + source.storedPeriod(dialect.print(cube.time().period())) + " AS period, "
                        + Sql.list(leftColumns, column -> dialect.print(column) + " AS c" + leftColumns.indexOf(column))
                        + " FROM "
                        + from);
        String key = "concat_ws(', ', "
                + Sql.list(
                        join.keys(),
                        part -> Sql.text(cube.star().describe(part.right(), dialect) + " = ") + " || "
                                + Sql.cast(dialect.print(inDistinctRows.apply(part.left())), SqlType.VARCHAR))
                + ")";
        return SqlWithFiles.compose(parts -> "SELECT period, min(key) FROM (SELECT fact.period, " + key
                + " AS key FROM (" + parts.add(facts) + ") AS fact JOIN " + parts.add(source.joined(join)) + " ON "
                + dialect.print(inDistinctRows.apply(condition)) + " GROUP BY fact.period, "
                + Sql.list(leftColumns, column -> "fact.c" + leftColumns.indexOf(column))
                + " HAVING count(*) > 1) GROUP BY 1 ORDER BY 1");
    }
}
