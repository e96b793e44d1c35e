package dev.galena.source.jdbc;

import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Any other database, through what JDBC itself defines. */
final class StandardDialect implements DatabaseDialect {
    private static final int MICROSECOND_DIGITS = 6;

    @Override
    public void begin(Connection connection, List<String> tables) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        for (int level : List.of(Connection.TRANSACTION_SERIALIZABLE, Connection.TRANSACTION_REPEATABLE_READ)) {
            if (database.supportsTransactionIsolationLevel(level)) {
                connection.setTransactionIsolation(level);
                connection.setAutoCommit(false);
                return;
            }
        }
    }

    @Override
    public List<DatabaseColumn> columns(DatabaseReader database, String table) {
        return database.describe(
                table,
                (columns, position) -> column(columns, position, database.quote(columns.getColumnLabel(position))));
    }

    private static DatabaseColumn column(ResultSetMetaData columns, int position, String value) throws SQLException {
        String name = columns.getColumnLabel(position);
        String source = columns.getColumnTypeName(position);
        Function<SqlType, DatabaseColumn> of =
                type -> DatabaseColumn.ofText(name, source, Optional.of(type), value, "");
        return switch (columns.getColumnType(position)) {
            case Types.BOOLEAN, Types.BIT -> of.apply(SqlType.BOOLEAN);
            // The narrower types may be unsigned, and some databases do not keep to their widths.
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> of.apply(SqlType.BIGINT);
            case Types.REAL, Types.FLOAT, Types.DOUBLE ->
                of.apply(SqlType.DOUBLE).withReader((row, index) -> {
                    Object number = row.getObject(index);
                    return number == null
                            ? null
                            : number instanceof Float narrow ? String.valueOf(narrow.doubleValue()) : number.toString();
                });
            case Types.NUMERIC, Types.DECIMAL ->
                DatabaseColumn.ofText(
                                name,
                                source,
                                DatabaseColumn.decimal(columns.getPrecision(position), columns.getScale(position)),
                                value,
                                "")
                        .withReader((row, index) -> {
                            BigDecimal number = row.getBigDecimal(index);
                            return number == null ? null : number.toPlainString();
                        });
            case Types.DATE -> of.apply(SqlType.DATE).withReader(reader(LocalDate.class, StandardDialect::print));
            case Types.TIME ->
                of.apply(DatabaseColumn.TIME)
                        .withReader(reader(LocalTime.class, DateTimeFormatter.ISO_LOCAL_TIME::format));
            case Types.TIMESTAMP ->
                of.apply(
                                columns.getScale(position) > MICROSECOND_DIGITS
                                        ? new SqlType("TIMESTAMP_NS")
                                        : SqlType.TIMESTAMP)
                        .withReader(reader(LocalDateTime.class, StandardDialect::print));
            case Types.TIMESTAMP_WITH_TIMEZONE ->
                of.apply(SqlType.TIMESTAMPTZ)
                        .withReader(reader(
                                OffsetDateTime.class,
                                time -> print(time.withOffsetSameInstant(ZoneOffset.UTC)
                                                .toLocalDateTime()) + "+00"));
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                source.equalsIgnoreCase("uuid")
                        ? of.apply(DatabaseColumn.UUID)
                        : DatabaseColumn.ofBytes(name, source, value, "");
            default -> of.apply(SqlType.VARCHAR);
        };
    }

    private static <T> DatabaseColumn.ValueReader reader(Class<T> type, Function<T, String> printer) {
        return (row, position) -> {
            T value = row.getObject(position, type);
            return value == null ? null : printer.apply(value);
        };
    }

    /** ISO puts a plus before a year of five digits, which DuckDB does not take. */
    private static String print(LocalDate date) {
        return date.toString().replace("+", "");
    }

    private static String print(LocalDateTime time) {
        return print(time.toLocalDate()) + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }

    @Override
    public Optional<ChecksumSql> checksums() {
        return Optional.empty();
    }
}
