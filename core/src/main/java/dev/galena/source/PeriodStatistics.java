package dev.galena.source;

import dev.galena.engine.Engine;
import dev.galena.engine.RowReader;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableSchema;
import dev.galena.model.time.TimeSpec;
import dev.galena.sql.Dialect;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts and digests of rows, grouped by period and time keys.
 *
 * @param stamp a digest of the other inputs of the count. A cached entry with another stamp is out of date.
 */
public record PeriodStatistics(String stamp, List<Group> groups) {
    /** The column that numbers each row's file. No partition column can have this name, since it holds an equals sign. */
    public static final String FILE = Sql.name("=file");

    /** Puts all rows into period 0. */
    public static final TimeSpec ONE_PERIOD = new TimeSpec(Expression.Literal.of(0), List.of(), Optional.empty());

    /** The rows with one combination of keys. The digest is the wrapping sum of their hashes. */
    public record Group(
            int period,
            List<Optional<String>> keys,
            long rows,
            long digest,
            Optional<Moment> least,
            Optional<Moment> greatest) {
        public Group with(long newRows, long newDigest) {
            return new Group(period, keys, newRows, newDigest, least, greatest);
        }

        /** These rows and more that have the same keys. */
        public Group plus(Group more) {
            return new Group(
                    period,
                    keys,
                    rows + more.rows,
                    digest + more.digest,
                    Stream.concat(least.stream(), more.least.stream()).min(Moment.ORDER),
                    Stream.concat(greatest.stream(), more.greatest.stream()).max(Moment.ORDER));
        }
    }

    /** A timestamp as text, and in microseconds for sorting, since the texts do not sort in time order. */
    record Moment(String text, long micros) {
        static final Comparator<Moment> ORDER =
                Comparator.comparingLong(Moment::micros).thenComparing(Moment::text);
    }

    /**
     * Counts the rows of a query for each value of its column {@link #FILE}.
     *
     * @param hash SQL for the hash of a row
     */
    public static Map<Integer, List<Group>> count(Engine engine, TimeSpec time, SqlWithFiles rows, String hash) {
        return groups(
                FileBatches.query(engine, rows.map(sql -> query(engine.dialect(), time, sql, hash)), RowReader.TEXTS));
    }

    /** Counts all rows of a query together. */
    public static List<Group> countAll(Engine engine, TimeSpec time, SqlWithFiles rows, String hash) {
        return count(engine, time, rows.map(sql -> "SELECT *, 0 AS " + FILE + " FROM (" + sql + ")"), hash)
                .getOrDefault(0, List.of());
    }

    /** The query that {@link #count} runs. {@link #groups} parses its rows. */
    public static String query(Dialect dialect, TimeSpec time, String rows, String hash) {
        int width = time.keys().size();
        StringBuilder inner = new StringBuilder();
        StringBuilder outer = new StringBuilder();
        for (int index = 0; index < width; index++) {
            inner.append(", " + dialect.print(time.keys().get(index)) + " AS " + Sql.name("=key" + index));
            outer.append(", " + Sql.cast(Sql.name("=key" + index), SqlType.VARCHAR));
        }
        String instant = time.instant().map(dialect::print).orElse("CAST(NULL AS TIMESTAMP)");
        return "SELECT " + FILE + ", \"=period\", \"=rows\", CAST(\"=sum\" AS VARCHAR), "
                + "CAST(\"=min\" AS VARCHAR), epoch_us(\"=min\"), CAST(\"=max\" AS VARCHAR), epoch_us(\"=max\")" + outer
                + " FROM (SELECT " + FILE + ", " + dialect.print(time.period()) + " AS \"=period\"" + inner
                + ", count(*) AS \"=rows\", sum(" + hash + ") AS \"=sum\", min(" + instant + ") AS \"=min\", max("
                + instant + ") AS \"=max\" FROM (" + rows + ") GROUP BY "
                + Sql.list(IntStream.rangeClosed(1, width + 2).boxed().toList(), String::valueOf) + ") ORDER BY ALL";
    }

    public static Map<Integer, List<Group>> groups(List<List<@Nullable String>> rows) {
        Map<Integer, List<Group>> groups = new HashMap<>();
        rows.forEach(row -> groups.computeIfAbsent((int) number(row, 0), file -> new ArrayList<>())
                .add(group(row)));
        return groups;
    }

    private static Group group(List<@Nullable String> row) {
        return new Group(
                (int) number(row, 1),
                row.stream().skip(8).map(Optional::ofNullable).toList(),
                number(row, 2),
                number(row, 3),
                moment(row, 4),
                moment(row, 6));
    }

    /** A sum of hashes wraps around. */
    private static long number(List<@Nullable String> row, int column) {
        return new BigInteger(Objects.requireNonNull(row.get(column))).longValue();
    }

    private static Optional<Moment> moment(List<@Nullable String> row, int column) {
        String text = row.get(column);
        if (text == null) {
            return Optional.empty();
        }
        long micros = switch (text) {
            case "infinity" -> Long.MAX_VALUE;
            case "-infinity" -> Long.MIN_VALUE;
            default -> number(row, column + 1);
        };
        return Optional.of(new Moment(text, micros));
    }

    /** The folded names of the columns that the time expressions read. */
    public static Set<String> columns(TimeSpec time) {
        return parts(time)
                .flatMap(part -> part.columns().stream())
                .map(column -> Sql.fold(column.path().get(0)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** A digest of the time expressions and of how their columns are read. Counts are cached under it. */
    public static String cacheKey(TimeSpec time, TableSchema schema) {
        return Digests.name(Stream.of(
                        Stream.of(String.valueOf(time.keys().size())),
                        parts(time).map(ExpressionNormalizer::text),
                        columns(time).stream().map(name -> schema.require(name).reading()))
                .flatMap(Function.identity())
                .toList());
    }

    private static Stream<Expression> parts(TimeSpec time) {
        return Stream.concat(Stream.concat(Stream.of(time.period()), time.keys().stream()), time.instant().stream());
    }
}
