package dev.galena.bench.harness;

import dev.galena.query.QueryResult;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An answer in a form that can be compared: each column as its name and type, and the rows. */
public record ComparableResult(List<String> columns, List<List<@Nullable Object>> values) {
    public static ComparableResult of(QueryResult answer) {
        return new ComparableResult(
                answer.columns().stream()
                        .map(field -> field.name() + " " + field.type().name())
                        .toList(),
                answer.rows());
    }

    public static ComparableResult of(Connection connection, String sql) {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            ResultSetMetaData metadata = rows.getMetaData();
            List<String> columns = new ArrayList<>();
            for (int column = 1; column <= metadata.getColumnCount(); column++) {
                columns.add(metadata.getColumnLabel(column) + " " + metadata.getColumnTypeName(column));
            }
            List<List<@Nullable Object>> values = new ArrayList<>();
            while (rows.next()) {
                List<@Nullable Object> row = new ArrayList<>(columns.size());
                for (int column = 1; column <= columns.size(); column++) {
                    Object value = rows.getObject(column);
                    row.add(value instanceof java.sql.Date date ? date.toLocalDate() : value);
                }
                values.add(row);
            }
            return new ComparableResult(columns, values);
        } catch (SQLException fault) {
            throw new IllegalStateException(sql, fault);
        }
    }

    /** Fails unless columns and rows are the expected ones. */
    public void requireSame(ComparableResult expected, String sql) {
        if (!columns.equals(expected.columns)) {
            throw differs("columns " + columns, expected.columns, sql);
        }
        requireSameRows(expected, sql);
    }

    /** Fails unless the rows are the expected ones, in any order, since SQL leaves the order of ties open. */
    public void requireSameRows(ComparableResult expected, String sql) {
        if (values.equals(expected.values)) {
            return;
        }
        if (values.size() != expected.values.size()) {
            throw differs(values.size() + " rows", expected.values.size(), sql);
        }
        List<List<@Nullable Object>> ours = sorted();
        List<List<@Nullable Object>> theirs = expected.sorted();
        for (int i = 0; i < ours.size(); i++) {
            List<@Nullable Object> row = ours.get(i);
            List<@Nullable Object> other = theirs.get(i);
            if (row.size() != other.size()
                    || !IntStream.range(0, row.size()).allMatch(column -> same(row.get(column), other.get(column)))) {
                throw differs(row, other, sql);
            }
        }
    }

    private List<List<@Nullable Object>> sorted() {
        return values.stream()
                .map(row -> Map.entry(row.toString(), row))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }

    private static boolean same(@Nullable Object value, @Nullable Object expected) {
        if (value instanceof Double first && expected instanceof Double second) {
            return first.equals(second) || Math.abs(first - second) <= 1e-9 * Math.abs(second);
        }
        return Objects.equals(value, expected);
    }

    private static IllegalStateException differs(Object found, Object expected, String sql) {
        return new IllegalStateException("Wrong answer: " + found + " instead of " + expected + " for " + sql);
    }
}
