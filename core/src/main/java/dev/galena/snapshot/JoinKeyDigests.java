package dev.galena.snapshot;

import dev.galena.engine.Engine;
import dev.galena.engine.RowHash;
import dev.galena.measure.StoredColumn;
import dev.galena.model.Join;
import dev.galena.model.StarSchema;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.MinMaxPredicates;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the SQL that digests the rows which each of a period's keys matches in a joined table. A change to the table
 * makes the period stale exactly when one of these digests differs from the stored one.
 *
 * <p>A residual condition, such as an SCD type 2 validity range, compares the table with fact values, here called
 * <em>variables</em>. Each key is stored with their minimum and maximum in the period. A row's validity range enters
 * the digest only if it cuts through those bounds, so closing a version leaves earlier periods fresh.
 */
public final class JoinKeyDigests {
    public static final String DIGEST = "digest";

    /**
     * A local time that the clocks skipped converts to a later instant than the times just after the gap. So bounds
     * that start in a gap, or end soon after one, are widened by its length. No zone's daylight saving is over two
     * hours.
     */
    private static final String BEFORE_GAP =
            "CASE WHEN isfinite($1) THEN $1 - (CAST(CAST($1 AS TIMESTAMPTZ) AS TIMESTAMP) - $1) ELSE $1 END";

    private static final String AFTER_GAP = "$1 + to_microseconds(greatest(0, 7200000000"
            + " - epoch_us(CAST($1 AS TIMESTAMPTZ)) + epoch_us(CAST($1 - INTERVAL 2 HOUR AS TIMESTAMPTZ))))";

    private final Dialect dialect;
    private final RowHash rowHash;
    private final StarSchema star;
    private final Join join;
    private final List<String> attributes;
    private final List<StoredColumn> keyColumns = new ArrayList<>();
    private final List<Expression> variables = new ArrayList<>();
    private final List<StoredColumn> boundColumns = new ArrayList<>();

    public JoinKeyDigests(StarSchema star, Join join, List<String> attributes, Engine engine) {
        dialect = engine.dialect();
        rowHash = engine.rowHash();
        this.star = star;
        this.join = join;
        this.attributes = attributes;
        for (Join.Key key : join.keys()) {
            keyColumns.add(column("key" + keyColumns.size(), dialect.typeOf(key.left(), star::typeOf)));
        }
        join.residuals().stream().filter(this::readsJoinedTable).forEach(this::findVariables);
        for (int i = 0; i < variables.size(); i++) {
            SqlType type = dialect.typeOf(variables.get(i), star::typeOf);
            boundColumns.add(column("least" + i, type));
            boundColumns.add(column("greatest" + i, type));
        }
    }

    private static StoredColumn column(String name, SqlType type) {
        return new StoredColumn(name, "", type, "");
    }

    private boolean readsJoinedTable(Expression expression) {
        return expression.columns().stream().anyMatch(join::owns);
    }

    private void findVariables(Expression expression) {
        if (readsJoinedTable(expression)) {
            expression.children().forEach(child -> findVariables((Expression) child));
        } else if (!expression.columns().isEmpty() && !variables.contains(expression)) {
            variables.add(expression);
        }
    }

    /**
     * A query for the distinct keys of each period, with the bounds of their variables. NULL keys never match, and are
     * left out.
     *
     * @param input gives the SQL of a canonical expression over the rows
     */
    public String keysOf(String rows, String period, Function<Expression, String> input) {
        List<String> keys = join.keys().stream().map(Join.Key::left).map(input).toList();
        List<String> values = new ArrayList<>(List.of(period));
        values.addAll(keys);
        List<String> groups = new ArrayList<>(IntStream.rangeClosed(1, values.size())
                .mapToObj(String::valueOf)
                .toList());
        for (Expression variable : variables) {
            values.add("min(" + input.apply(variable) + ")");
            values.add("max(" + input.apply(variable) + ")");
            groups.add(input.apply(variable) + " IS NULL");
        }
        List<StoredColumn> columns = columns();
        return "SELECT "
                + Sql.list(
                        IntStream.range(0, values.size()).boxed().toList(),
                        i -> values.get(i) + " AS " + columns.get(i).name())
                + " FROM " + rows + " WHERE "
                + Sql.noneNull(keys)
                + " GROUP BY " + String.join(", ", groups);
    }

    /** Adds to each key, as {@code found}, the digest of the rows that it may match; NULL if there are none. */
    public String withDigests(String keys, String joinedTable) {
        return withDigests(keys, joinedTable, false);
    }

    /**
     * Like {@link #withDigests(String, String)}.
     *
     * @param misread whether the stored digests come from an earlier release that misread the table. It hashed a NaN
     *     correctly but may have compared it wrongly, so a key that matches one gets a different digest, and turns
     *     stale.
     */
    String withDigests(String keys, String joinedTable, boolean misread) {
        List<String> conditions = new ArrayList<>();
        for (int i = 0; i < keyColumns.size(); i++) {
            conditions.add("held." + keyColumns.get(i).name() + " = "
                    + dialect.print(join.keys().get(i).right()));
        }
        List<RowHash.Value> hashed = new ArrayList<>(texts(attributes));
        for (Expression condition : join.residuals()) {
            if (readsJoinedTable(condition)) {
                MinMaxPredicates predicates = MinMaxPredicates.of(condition, new StoredBounds(condition));
                conditions.add(dialect.print(predicates.any()));
                hashed.add(new RowHash.Value(
                        "CASE WHEN " + dialect.print(predicates.all()) + " THEN NULL ELSE "
                                + rowHash.of(texts(join.columnsIn(condition))) + " END",
                        SqlType.BIGINT));
            }
        }
        String hash = rowHash.of(hashed) + (misread ? " + " + Sql.cast(hasNanAttribute(), SqlType.HUGEINT) : "");
        return "SELECT held.*, "
                + sumOf("CASE WHEN " + Sql.name(join.id(), JoinedRowSource.MATCHED) + " THEN " + hash + " END")
                + " AS found FROM (" + keys + ") AS held LEFT JOIN " + joinedTable + " ON " + Sql.and(conditions)
                + " GROUP BY ALL";
    }

    private String hasNanAttribute() {
        return Stream.concat(
                        Stream.of("false"),
                        attributes.stream()
                                .filter(name ->
                                        join.schema().require(name).type().isFloating())
                                .map(name -> "isnan(" + Sql.name(join.id(), name) + ") IS TRUE"))
                .collect(Collectors.joining(" OR "));
    }

    /**
     * A query for each key of the joined table, with a digest of its rows' attributes and of the columns in residual
     * conditions.
     */
    String digestPerKey(String joinedTable) {
        List<String> keys = IntStream.range(0, keyColumns.size())
                .mapToObj(i -> dialect.print(join.keys().get(i).right()) + " AS "
                        + keyColumns.get(i).name())
                .toList();
        List<String> hashed = Stream.concat(
                        attributes.stream(), join.columnsIn(Expression.and(join.residuals())).stream())
                .toList();
        return "SELECT " + String.join(", ", keys) + ", " + sumOf(rowHash.of(texts(hashed))) + " AS " + DIGEST
                + " FROM " + joinedTable + " GROUP BY ALL";
    }

    /**
     * Whether a fact key can equal at most one distinct key of the joined table. The number 1 equals both '1' and '01'.
     */
    boolean matchesAtMostOneKey() {
        return join.keys().stream().allMatch(key -> {
            SqlType left = typeOf(key.left());
            SqlType right = typeOf(key.right());
            return left.equals(right) || (left.isInteger() && right.isInteger());
        });
    }

    private SqlType typeOf(Expression expression) {
        return dialect.typeOf(expression, star::typeOf);
    }

    List<String> keyNames() {
        return keyColumns.stream().map(StoredColumn::name).toList();
    }

    /** The columns of a file of join keys, except the digest. */
    public List<StoredColumn> columns() {
        return Stream.of(List.of(StoredColumn.PERIOD), keyColumns, boundColumns)
                .flatMap(List::stream)
                .toList();
    }

    private List<RowHash.Value> texts(List<String> columns) {
        return columns.stream()
                .map(name -> new RowHash.Value(Sql.cast(Sql.name(join.id(), name), SqlType.VARCHAR), SqlType.VARCHAR))
                .toList();
    }

    private static String sumOf(String hash) {
        return Sql.cast("sum(" + hash + ") & " + Long.MAX_VALUE, SqlType.BIGINT);
    }

    private final class StoredBounds implements MinMaxPredicates.Variables {
        private final boolean readsInstants;

        StoredBounds(Expression condition) {
            readsInstants = condition.columns().stream()
                    .anyMatch(column -> star.typeOf(column).equals(SqlType.TIMESTAMPTZ));
        }

        @Override
        public Optional<MinMaxPredicates.Bounds> bounds(Expression expression) {
            int i = variables.indexOf(expression);
            if (i < 0) {
                return Optional.empty();
            }
            Expression least = new Expression.Column("held", "least" + i);
            Expression greatest = new Expression.Column("held", "greatest" + i);
            return Optional.of(
                    readsInstants && typeOf(expression).equals(SqlType.TIMESTAMP)
                            ? new MinMaxPredicates.Bounds(
                                    dialect.template(BEFORE_GAP, least), dialect.template(AFTER_GAP, greatest))
                            : new MinMaxPredicates.Bounds(least, greatest));
        }

        @Override
        public Optional<Expression> constant(Expression expression) {
            return Optional.of(expression)
                    .filter(candidate -> candidate.columns().stream().allMatch(join::owns));
        }

        @Override
        public boolean canOrder(List<Expression> operands) {
            return operands.stream()
                            .filter(operand -> !(operand instanceof Expression.Literal))
                            .map(operand -> typeOf(operand).equals(SqlType.VARCHAR))
                            .distinct()
                            .count()
                    < 2;
        }
    }
}
