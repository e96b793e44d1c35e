package dev.galena.server.postgres.meaning;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** What a server answered to a statement: rows as its text, or an error. */
record Outcome(List<String> names, List<String> types, List<List<String>> rows, String state, String error) {
    /** The promise's bound for floating-point aggregates. */
    private static final double TOLERANCE = 1e-9;

    static Outcome of(Connection connection, String sql, Object... parameters) {
        try (PreparedStatement prepared = connection.prepareStatement(sql);
                java.sql.Statement plain = connection.createStatement()) {
            for (int i = 0; i < parameters.length; i++) {
                prepared.setObject(i + 1, parameters[i]);
            }
            plain.setEscapeProcessing(false);
            ResultSet result = parameters.length == 0 ? plain.executeQuery(sql) : prepared.executeQuery();
            List<String> names = new ArrayList<>();
            List<String> types = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                names.add(result.getMetaData().getColumnLabel(column));
                types.add(result.getMetaData().getColumnTypeName(column));
            }
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= names.size(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return new Outcome(names, types, rows, "", "");
        } catch (SQLException fault) {
            return new Outcome(
                    List.of(), List.of(), List.of(), String.valueOf(fault.getSQLState()), fault.getMessage());
        }
    }

    boolean failed() {
        return !error.isEmpty();
    }

    /** The first difference from PostgreSQL's names, types, values or order; empty if there is none. */
    String differenceFrom(Outcome expected) {
        if (!names.equals(expected.names)) {
            return "names " + names + " instead of " + expected.names;
        }
        if (!IntStream.range(0, types.size()).allMatch(i -> isSameType(types.get(i), expected.types.get(i)))) {
            return "types " + types + " instead of " + expected.types;
        }
        if (rows.size() != expected.rows.size()) {
            return rows.size() + " rows instead of " + expected.rows.size();
        }
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < types.size(); column++) {
                if (!isSameValue(
                        rows.get(row).get(column), expected.rows.get(row).get(column), types.get(column))) {
                    return "row " + row + " is " + rows.get(row) + " instead of " + expected.rows.get(row);
                }
            }
        }
        return "";
    }

    /** A numeric may arrive as an integer or a double, and all text as text. */
    private static boolean isSameType(String type, String expected) {
        return type.equals(expected)
                || (expected.equals("numeric") && type.matches("int[248]|float8"))
                || (expected.equals("_numeric") && type.matches("_int[48]|_numeric|_float8"))
                || (expected.matches("_?(varchar|bpchar|name)") && type.matches("_?text"));
    }

    private static boolean isSameValue(String value, String expected, String type) {
        if (value == null || expected == null || value.equals(expected)) {
            return Objects.equals(value, expected);
        }
        if (type.matches("_(int.|float.|numeric)")) {
            List<String> elements = List.of(value.split("[{},]", -1));
            List<String> others = List.of(expected.split("[{},]", -1));
            return elements.size() == others.size()
                    && IntStream.range(0, others.size())
                            .allMatch(i -> isSameValue(elements.get(i), others.get(i), type.substring(1)));
        }
        if (!type.matches("int.|float.|numeric") || !(value + expected).matches("[-+.eE\\d]+")) {
            return false;
        }
        if (!type.startsWith("float")) {
            return new BigDecimal(value).compareTo(new BigDecimal(expected)) == 0;
        }
        double wanted = Double.parseDouble(expected);
        // PostgreSQL rounds a large numeric's standard deviation to nine digits or more, and so to fewer than a double
        // has.
        BigDecimal digits = new BigDecimal(expected);
        if (digits.precision() >= 9
                && new BigDecimal(value)
                        .setScale(digits.scale(), RoundingMode.HALF_UP)
                        .equals(digits)) {
            return true;
        }
        // PostgreSQL adds reals as reals.
        return Math.abs(Double.parseDouble(value) - wanted)
                <= (type.equals("float4") ? 1e-5 : TOLERANCE) * Math.max(Math.abs(wanted), 1e-3);
    }
}
