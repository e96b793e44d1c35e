package dev.galena.source.jdbc;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL 8 and later, and MariaDB 10 and later. */
final class MySqlDialect implements DatabaseDialect, DatabaseDialect.ChecksumSql {
    private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+),(\\d+)\\).*");
    private static final SqlType UBIGINT = new SqlType("UBIGINT");

    /** The types whose text has no comma, and gives the value exactly. */
    private static final Map<String, SqlType> TYPES = Map.ofEntries(
            Map.entry("tinyint", new SqlType("TINYINT")),
            Map.entry("tinyint unsigned", DatabaseColumn.SMALLINT),
            Map.entry("smallint", DatabaseColumn.SMALLINT),
            Map.entry("smallint unsigned", SqlType.INTEGER),
            Map.entry("mediumint", SqlType.INTEGER),
            Map.entry("mediumint unsigned", SqlType.INTEGER),
            Map.entry("int", SqlType.INTEGER),
            Map.entry("int unsigned", SqlType.BIGINT),
            Map.entry("bigint", SqlType.BIGINT),
            Map.entry("bigint unsigned", UBIGINT),
            Map.entry("year", DatabaseColumn.SMALLINT),
            Map.entry("date", SqlType.DATE),
            Map.entry("time", DatabaseColumn.TIME),
            Map.entry("datetime", SqlType.TIMESTAMP),
            Map.entry("timestamp", SqlType.TIMESTAMPTZ),
            Map.entry("uuid", DatabaseColumn.UUID),
            Map.entry("inet4", SqlType.VARCHAR),
            Map.entry("inet6", SqlType.VARCHAR));

    @Override
    public void begin(Connection connection, List<String> tables) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            // A server's own sql_select_limit would cut results short without an error.
            statement.execute(
                    "SET time_zone = '+00:00', sql_select_limit = 18446744073709551615, net_write_timeout = 600");
            statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            statement.execute("START TRANSACTION READ ONLY");
            // A table that is loaded and renamed into place after the snapshot would look empty. So the locks that
            // reading takes anyway are taken first. The snapshot begins with the first row that is read.
            for (String table : tables) {
                try {
                    DatabaseReader.execute(statement, "SELECT 1 FROM " + table + " LIMIT 0");
                } catch (SQLException fault) {
                    // A missing or forbidden table is left to its query. Other errors may have ended the transaction.
                    if (!String.valueOf(fault.getSQLState()).startsWith("42")) {
                        throw fault;
                    }
                }
            }
        }
    }

    /** A result's metadata would not do, since drivers report tinyint(1) as a boolean, and year as a date. */
    @Override
    public List<DatabaseColumn> columns(DatabaseReader database, String table) {
        List<DatabaseColumn> columns = new ArrayList<>();
        database.forEach("SHOW COLUMNS FROM " + table, row -> columns.add(column(row.getString(1), row.getString(2))));
        return columns;
    }

    private static DatabaseColumn column(String name, String source) {
        String value = quote(name);
        String base = source.replaceFirst("(?s)\\W.*", "");
        SqlType type = TYPES.get(base.endsWith("int") && source.contains("unsigned") ? base + " unsigned" : base);
        if (type != null) {
            DatabaseColumn column = printed(name, source, Optional.of(type), value);
            String offset = type.equals(SqlType.TIMESTAMPTZ) ? " || '+00'" : "";
            return column.isTemporal()
                    ? column.withParsing(time ->
                            "CASE WHEN NOT starts_with(" + time + ", '0000-00-00') THEN " + time + offset + " END")
                    : column;
        }
        Matcher decimal = DECIMAL.matcher(source);
        if (decimal.matches()) {
            return printed(
                    name,
                    source,
                    DatabaseColumn.decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2))),
                    value);
        }
        // A function's result turns NULL if it is longer than max_allowed_packet, so long values are hashed first.
        String digest = "SHA2(" + value + ", 256)";
        return switch (base) {
            // A FLOAT prints only six digits, so it is widened first.
            case "float" -> printed(name, source, Optional.of(SqlType.FLOAT), value + " + 0e0");
            case "double" -> printed(name, source, Optional.of(SqlType.DOUBLE), value + " + 0e0");
            case "bit" ->
                printed(name, source, Optional.of(source.equals("bit(1)") ? SqlType.BOOLEAN : UBIGINT), value + " + 0");
            case "char", "varchar", "enum", "set" ->
                DatabaseColumn.ofText(
                        name, source, Optional.of(SqlType.VARCHAR), value, "HEX(CONVERT(" + value + " USING utf8mb4))");
            case "tinytext", "text", "mediumtext", "longtext", "json" ->
                DatabaseColumn.ofText(name, source, Optional.of(SqlType.VARCHAR), value, digest);
            default -> DatabaseColumn.ofBytes(name, source, value, digest);
        };
    }

    private static DatabaseColumn printed(String name, String source, Optional<SqlType> type, String value) {
        String text = "CAST(" + value + " AS CHAR)";
        return DatabaseColumn.ofText(name, source, type, text, text);
    }

    private static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    @Override
    public Optional<ChecksumSql> checksums() {
        return Optional.of(this);
    }

    @Override
    public String rowHash(List<DatabaseColumn> columns) {
        return "CAST(CONV(LEFT(SHA2(CONCAT_WS(',', "
                + Sql.list(columns, column -> "IFNULL(" + column.hashed() + ", 'N')")
                + "), 256), 15), 16, 10) AS SIGNED)";
    }

    @Override
    public String partitionKey(Partitioning.ByColumn partitioning) {
        String value = quote(partitioning.column().name());
        String size = String.valueOf(partitioning.size());
        return switch (partitioning.kind()) {
            case TIME -> "LEFT(CAST(" + value + " AS CHAR), " + size + ")";
            // Few servers have the tables of named zones. A partition that is an hour off in summer changes no answer.
            case INSTANT ->
                "LEFT(CAST(" + value + " + INTERVAL "
                        + partitioning
                                .zone()
                                .getRules()
                                .getStandardOffset(Instant.parse("2025-01-01T00:00:00Z"))
                                .getTotalSeconds()
                        + " SECOND AS CHAR), " + size + ")";
            case QUOTIENT -> "CAST(" + value + " DIV " + size + " AS CHAR)";
            case PREFIX -> "REGEXP_REPLACE(CAST(LEFT(" + value + ", " + size + ") AS CHAR), '[^0-9-]', '')";
        };
    }
}
