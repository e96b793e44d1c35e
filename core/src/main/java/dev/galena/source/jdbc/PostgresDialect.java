package dev.galena.source.jdbc;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** PostgreSQL 11 and later. */
final class PostgresDialect implements DatabaseDialect, DatabaseDialect.ChecksumSql {
    /** These decide how values are printed, and so what their hashes are. */
    private static final List<String> SETTINGS =
            List.of("TimeZone = 'UTC'", "extra_float_digits = 3", "IntervalStyle = 'postgres'", "bytea_output = 'hex'");

    private static final Map<String, SqlType> TYPES = Map.ofEntries(
            Map.entry("bool", SqlType.BOOLEAN),
            Map.entry("int2", DatabaseColumn.SMALLINT),
            Map.entry("smallserial", DatabaseColumn.SMALLINT),
            Map.entry("int4", SqlType.INTEGER),
            Map.entry("serial", SqlType.INTEGER),
            Map.entry("int8", SqlType.BIGINT),
            Map.entry("bigserial", SqlType.BIGINT),
            Map.entry("oid", SqlType.BIGINT),
            Map.entry("float4", SqlType.FLOAT),
            Map.entry("float8", SqlType.DOUBLE),
            Map.entry("text", SqlType.VARCHAR),
            Map.entry("varchar", SqlType.VARCHAR),
            Map.entry("bpchar", SqlType.VARCHAR),
            Map.entry("date", SqlType.DATE),
            Map.entry("time", DatabaseColumn.TIME),
            Map.entry("timestamp", SqlType.TIMESTAMP),
            Map.entry("timestamptz", SqlType.TIMESTAMPTZ),
            Map.entry("uuid", DatabaseColumn.UUID));

    @Override
    public void begin(Connection connection, List<String> tables) throws SQLException {
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
            for (String setting : SETTINGS) {
                statement.execute("SET LOCAL " + setting);
            }
            // A table that is truncated or rewritten after the snapshot would look empty. So the locks that reading
            // takes anyway are taken before it.
            for (String table : tables) {
                Savepoint before = connection.setSavepoint();
                try {
                    DatabaseReader.execute(statement, "LOCK TABLE " + table + " IN ACCESS SHARE MODE");
                } catch (SQLException notLockable) {
                    // Such as a materialized view. If the table cannot be read either, its query says why.
                    connection.rollback(before);
                }
                connection.releaseSavepoint(before);
            }
            statement.execute("SELECT 1");
        }
    }

    @Override
    public List<DatabaseColumn> columns(DatabaseReader database, String table) {
        return database.describe(table, PostgresDialect::column);
    }

    private static DatabaseColumn column(ResultSetMetaData columns, int position) throws SQLException {
        String name = columns.getColumnLabel(position);
        String source = columns.getColumnTypeName(position);
        String value = Sql.name(name);
        if (source.equals("bytea")) {
            return DatabaseColumn.ofBytes(name, source, value, value);
        }
        Optional<SqlType> type = Optional.of(TYPES.getOrDefault(source, SqlType.VARCHAR));
        String text = value + "::text";
        if (source.equals("numeric")) {
            type = DatabaseColumn.decimal(columns.getPrecision(position), columns.getScale(position));
        } else if (source.equals("money")) {
            type = Optional.empty();
            text = value + "::numeric::text";
        } else if (columns.getColumnType(position) == Types.ARRAY) {
            text = "to_json(" + value + ")::text";
        } else if (!TYPES.containsKey(source)) {
            // Unlike a cast, concat prints every type as psql does.
            text = "CASE WHEN num_nulls(" + value + ") = 0 THEN concat(" + value + ") END";
        }
        DatabaseColumn column = DatabaseColumn.ofText(name, source, type, text, text);
        return column.isTemporal()
                ? column.withParsing(time -> "CASE WHEN ends_with(" + time + ", ' BC') THEN regexp_replace(" + time
                        + ", '^(\\S+)(.*) BC$', '\\1 (BC)\\2') ELSE " + time + " END")
                : column;
    }

    @Override
    public Optional<ChecksumSql> checksums() {
        return Optional.of(this);
    }

    /** A row's text quotes its values, and tells NULL from empty text. */
    @Override
    public String rowHash(List<DatabaseColumn> columns) {
        return "('x' || left(encode(sha256(convert_to(ROW(" + Sql.list(columns, DatabaseColumn::hashed)
                + ")::text, 'UTF8')), 'hex'), 15))::bit(60)::bigint";
    }

    @Override
    public String partitionKey(Partitioning.ByColumn partitioning) {
        String value = Sql.name(partitioning.column().name());
        String size = String.valueOf(partitioning.size());
        return switch (partitioning.kind()) {
            case TIME -> "left(" + value + "::text, " + size + ")";
            case INSTANT ->
                "left((" + value + " AT TIME ZONE "
                        + Sql.text(partitioning.zone().getId()) + ")::text, " + size + ")";
            case QUOTIENT -> "(" + value + " / " + size + ")::text";
            case PREFIX -> "regexp_replace(left(" + value + "::text COLLATE \"C\", " + size + "), '[^0-9-]', '', 'g')";
        };
    }
}
