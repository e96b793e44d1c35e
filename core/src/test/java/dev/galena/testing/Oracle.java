package dev.galena.testing;

import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** Plain DuckDB, with none of Galena's SQL: it writes a test's files, and says what a query returns on them. */
public final class Oracle implements AutoCloseable {
    private final Connection connection;

    public Oracle(String zone) {
        try {
            connection = DriverManager.getConnection("jdbc:duckdb:");
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
        execute("SET TimeZone = '" + zone + "'");
    }

    /** A result, with values in the form that Galena gives them. */
    public record Result(List<Field> columns, List<List<Object>> rows) {}

    public void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException fault) {
            throw new IllegalStateException(sql, fault);
        }
    }

    public Result query(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            ResultSet rows = statement.executeQuery();
            ResultSetMetaData about = rows.getMetaData();
            List<Field> columns = new ArrayList<>();
            for (int i = 1; i <= about.getColumnCount(); i++) {
                columns.add(new Field(about.getColumnLabel(i), new SqlType(about.getColumnTypeName(i))));
            }
            List<List<Object>> values = new ArrayList<>();
            while (rows.next()) {
                List<Object> row = new ArrayList<>();
                for (int i = 1; i <= columns.size(); i++) {
                    SqlType type = columns.get(i - 1).type();
                    boolean wallClock = type.isTimestamp() && !type.equals(SqlType.TIMESTAMPTZ);
                    Object value = wallClock ? rows.getObject(i, LocalDateTime.class) : rows.getObject(i);
                    // The driver's offset is wrong near a change of clocks in the machine's zone.
                    row.add(
                            value instanceof OffsetDateTime
                                    ? Instant.EPOCH
                                            .plus(rows.getLong(i), ChronoUnit.MICROS)
                                            .atOffset(ZoneOffset.UTC)
                                    : plain(value));
                }
                values.add(row);
            }
            return new Result(columns, values);
        }
    }

    private static Object plain(Object value) throws SQLException {
        if (value instanceof java.sql.Array array) {
            List<Object> elements = new ArrayList<>();
            for (Object element : (Object[]) array.getArray()) {
                elements.add(plain(element));
            }
            return elements;
        }
        return value instanceof org.duckdb.DuckDBStruct struct ? struct.getMap() : value;
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
    }
}
