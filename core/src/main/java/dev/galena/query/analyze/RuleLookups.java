package dev.galena.query.analyze;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Cursor;
import dev.galena.engine.Session;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replaces the subqueries of a row rule such as {@code region IN (SELECT region FROM managers WHERE …)} by their values.
 * The rule is then as quick as one that lists them, and no statement reads the other table again until it changes.
 *
 * @param rows the table that the rule is for
 */
record RuleLookups(Snapshot snapshot, Relation rows) {
    private static final int MAX_VALUES = 1_000;

    /** Only outside a NOT, where an unknown result and a false one both leave the row out. */
    Expression inline(Expression condition) {
        if (condition instanceof Expression.Operation logic
                && (logic.operator() == Operator.AND || logic.operator() == Operator.OR)) {
            return new Expression.Operation(
                    logic.operator(),
                    logic.operands().stream().map(this::inline).toList());
        }
        if (!(condition instanceof Expression.Other test)
                || !test.syntax().property("subquery_type").equals("ANY")
                || !test.syntax().property("comparison_type").equals("COMPARE_EQUAL")) {
            return condition;
        }
        Expression operand = (Expression) test.syntax().child("child").orElseThrow();
        Query subquery = test.children().stream()
                .filter(Query.class::isInstance)
                .map(Query.class::cast)
                .findFirst()
                .orElseThrow();
        List<Table> tables = RowRule.tablesIn(subquery, snapshot).toList();
        // The rules on sealed periods must see each read of a fact table.
        if (tables.stream()
                .anyMatch(table ->
                        !FactTableResolver.cubesSharing(table.name(), snapshot).isEmpty())) {
            return condition;
        }
        SqlType type = RowRule.bindAlone(Query.Select.of(List.of(operand), rows), snapshot)
                .get(0)
                .type();
        return snapshot.workspace()
                .lookedUpValues()
                .get(List.of(subquery, type, tables), key -> values(subquery, type, tables))
                .<Expression>map(values -> new Expression.Operation(
                        Operator.IN,
                        Stream.concat(Stream.of(operand), values.stream()).toList()))
                .orElse(condition);
    }

    /** Absent if there are too many, or literals would compare otherwise than the subquery does. */
    private Optional<List<Expression>> values(Query subquery, SqlType operand, List<Table> tables) {
        List<Field> columns;
        try {
            columns = RowRule.bindAlone(subquery, snapshot);
        } catch (GalenaException correlated) {
            CubeFailurePolicy.rethrowIfFatal(correlated);
            return Optional.empty();
        }
        SqlType type = columns.get(0).type();
        boolean text = type.equals(SqlType.VARCHAR) && operand.equals(type);
        if (columns.size() > 1 || !(text || (type.isInteger() && operand.isInteger()))) {
            return Optional.empty();
        }
        List<Expression> values = fetch(subquery, tables).stream()
                .<Expression>map(
                        value -> text ? Expression.Literal.of(value) : new Expression.Literal("INTEGER", value))
                .toList();
        if (values.size() > MAX_VALUES) {
            return Optional.empty();
        }
        // A list cannot be empty. With NULL the rule still names its column, so every reader gets the same route.
        return Optional.of(values.isEmpty() ? List.of(Expression.Literal.NULL) : values);
    }

    private List<String> fetch(Query subquery, List<Table> tables) {
        String sql =
                "SELECT DISTINCT CAST(v AS VARCHAR) FROM (" + snapshot.dialect().print(subquery)
                        + ") AS t(v) WHERE v IS NOT NULL ORDER BY 1 LIMIT " + (MAX_VALUES + 1);
        Map<Table, List<SourceFile>> files = tables.stream().collect(Collectors.toMap(table -> table, Table::files));
        try (Session session = snapshot.workspace().engine().session(Cancellation.current())) {
            session.defineViews(tables.stream().collect(Collectors.toMap(Table::name, Table::scan)));
            try (Cursor cursor = session.open(sql)) {
                SourceReadRetry.requireUnchanged(files);
                return cursor.fetch(MAX_VALUES + 1).stream()
                        .map(row -> String.valueOf(row.get(0)))
                        .toList();
            }
        } catch (GalenaException fault) {
            throw SourceReadRetry.explain(fault, files);
        }
    }
}
