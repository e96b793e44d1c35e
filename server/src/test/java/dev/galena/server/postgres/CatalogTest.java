package dev.galena.server.postgres;

import static dev.galena.server.postgres.PostgresFixture.rows;
import static dev.galena.server.postgres.PostgresFixture.sqlStateOf;
import static dev.galena.server.postgres.PostgresFixture.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.server.testing.Shop;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The catalog, through pgjdbc's DatabaseMetaData and the kinds of query that BI tools send beside it. */
@ExtendWith(PostgresFixture.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CatalogTest {
    private Connection connection;
    private DatabaseMetaData metadata;

    @BeforeAll
    void connect(PostgresFixture postgres) throws SQLException {
        connection = postgres.connect("");
        metadata = connection.getMetaData();
    }

    @AfterAll
    void disconnect() throws SQLException {
        connection.close();
    }

    @Test
    void listsTablesAndColumns() throws SQLException {
        assertThat(columns(metadata.getCatalogs(), "TABLE_CAT")).containsExactly(connection.getCatalog());
        assertThat(columns(metadata.getSchemas(), "TABLE_SCHEM")).contains(connection.getSchema());
        assertThat(columns(
                        metadata.getTables("galena", "public", "%", new String[] {"TABLE", "VIEW"}),
                        "TABLE_NAME",
                        "TABLE_TYPE"))
                .containsExactly("orders TABLE", "regions TABLE", "sales_cube VIEW");
        assertThat(columns(metadata.getTables(null, null, "sales\\_cube", null), "REMARKS"))
                .singleElement()
                .asString()
                .contains("measure(gmv)");
        assertThat(columns(
                        metadata.getColumns(null, "public", "orders", "%"),
                        "ORDINAL_POSITION",
                        "COLUMN_NAME",
                        "TYPE_NAME"))
                .containsExactly(
                        "1 order_id int8",
                        "2 user_id text",
                        "3 region_id int4",
                        "4 channel text",
                        "5 amount numeric",
                        "6 ordered_at timestamp",
                        "7 dt date");
        assertThat(columns(
                        metadata.getColumns(null, null, "sales%", "amount"),
                        "DATA_TYPE",
                        "COLUMN_SIZE",
                        "DECIMAL_DIGITS"))
                .containsExactly(Types.NUMERIC + " 12 2");
    }

    @Test
    void showsThatEverythingIsReadOnly() throws SQLException {
        assertThat(columns(metadata.getTablePrivileges(null, "public", "orders"), "GRANTEE", "PRIVILEGE"))
                .containsExactly("admin SELECT");
        assertThat(columns(metadata.getColumnPrivileges(null, "public", "regions", "city"), "PRIVILEGE"))
                .containsExactly("SELECT");
    }

    @Test
    void hasNoKeysIndexesOrRoutines() throws SQLException {
        for (ResultSet result : List.of(
                metadata.getPrimaryKeys(null, "public", "orders"),
                metadata.getImportedKeys(null, "public", "orders"),
                metadata.getExportedKeys(null, "public", "orders"),
                metadata.getIndexInfo(null, "public", "orders", false, true),
                metadata.getBestRowIdentifier(null, "public", "orders", 0, true),
                metadata.getProcedures(null, "public", "%"),
                metadata.getProcedureColumns(null, "public", "%", "%"),
                metadata.getFunctions(null, "public", "%"),
                metadata.getFunctionColumns(null, "public", "%", "%"),
                metadata.getUDTs(null, "public", "%", null))) {
            assertThat(Shop.texts(result)).isEmpty();
        }
    }

    @Test
    void describesTheServer() throws SQLException {
        assertThat(columns(metadata.getTypeInfo(), "TYPE_NAME", "DATA_TYPE"))
                .contains("int8 " + Types.BIGINT, "_uuid " + Types.ARRAY, "interval " + Types.OTHER);
        assertThat(metadata.getSQLKeywords().split(",", -1)).contains("qualify").doesNotContain("select");
        assertThat(List.of(
                        metadata.getMaxColumnNameLength(),
                        metadata.getMaxColumnsInIndex(),
                        metadata.getDatabaseMajorVersion()))
                .containsExactly(63, 32, 15);
        assertThat(metadata.getDefaultTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
        assertThat(connection.isValid(10)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT current_schema(), session_user | public admin
            SELECT d.datname, d.* FROM pg_catalog.pg_database d WHERE NOT datistemplate | galena 16383
            SELECT setting FROM pg_catalog.pg_settings WHERE name = 'standard_conforming_strings' | on
            SELECT count(*) FROM pg_namespace n LEFT JOIN pg_description d ON d.objoid = n.oid AND d.classoid = 'pg_namespace'::regclass | 3
            SELECT typname, format_type(nullif(typbasetype, 0), typtypmod) FROM pg_type WHERE oid = 'integer[]'::regtype | _int4 null
            SELECT c.oid::regclass, pg_get_partkeydef(c.oid), pg_get_expr(relpartbound, c.oid) FROM pg_class c WHERE relkind = 'v'::"char" | sales_cube null null
            SELECT attname FROM pg_attribute WHERE attrelid = '"public"."regions"'::regclass AND attnum = ANY('{3,9}') | city
            SELECT format('%I.%s', 'A b', udt_name), col_description(CAST(CAST(format('%I.%I', table_schema, table_name) AS regclass) AS oid), ordinal_position) FROM information_schema.columns WHERE column_name = 'dt' AND table_schema !~ '^information_schema' | "A b".date null
            SELECT has_table_privilege(current_user, 'orders', 'SELECT'), pg_catalog.has_any_column_privilege('orders', 'UPDATE') FROM pg_tables | t f
            SELECT (pair).n, (pair).x FROM (SELECT information_schema._pg_expandarray(ARRAY['a']) AS pair) | 1 a
            SELECT string_agg(privilege_type, ',') FROM pg_class c CROSS JOIN LATERAL aclexplode(c.relacl) AS acl WHERE relname = 'orders' | SELECT
            SELECT count(*) FROM pg_constraint c JOIN pg_attribute a ON a.attnum = ANY(c.conkey) WHERE contype = 'f'::char | 0
            SELECT information_schema.tables.table_type FROM information_schema.tables WHERE table_name LIKE 'sales\\_%' | VIEW
            SELECT count(*) FROM system.pg_catalog.pg_settings a, pg_settings b TABLESAMPLE 100% WHERE 'threads' IN (a.name, b.name) | 0
            SELECT count(*) FROM pg_timezone_names WHERE name = current_setting('timezone') | 1
            """)
    void evaluatesPostgresSyntax(String sql, String start) throws SQLException {
        assertThat(String.join(" ", rows(connection, sql).get(0))).startsWith(start);
    }

    @Test
    void namesColumnsAsPostgresDoes() throws SQLException {
        try (Statement statement = connection.createStatement()) {
            ResultSetMetaData columns = statement
                    .executeQuery("SELECT version(), 1 AS UPPER, 2 AS \"Kept\", 1 + 1")
                    .getMetaData();
            assertThat(List.of(
                            columns.getColumnLabel(1),
                            columns.getColumnLabel(2),
                            columns.getColumnLabel(3),
                            columns.getColumnLabel(4)))
                    .containsExactly("version", "upper", "Kept", "?column?");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*) FROM orders WHERE channel <> 'pg_class' /* FROM pg_catalog.pg_class */",
                "SELECT count(*) AS pg_class FROM orders AS information_schema",
                "WITH pg_class AS (FROM orders) SELECT count(*) FROM pg_class",
                "WITH orders AS (SELECT 1 AS pg_views, pg_typeof(1) FROM main.orders) SELECT count(*) FROM orders"
            })
    void aQueryThatOnlyMentionsTheCatalogReadsTheData(String sql) throws SQLException {
        assertThat(value(connection, sql)).isEqualTo("120");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT 'nowhere'::regclass        | 42P01 | relation
            SELECT 'nowhere'::regtype         | 42704 | type
            SELECT current_setting('nowhere') | 42704 | setting
            """)
    void anUnknownObjectHasItsOwnCodeAndMessage(String sql, String state, String kind) {
        assertThatThrownBy(() -> value(connection, sql))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        fault -> assertThat(fault.getSQLState()).isEqualTo(state))
                .hasMessage("ERROR: There is no " + kind + " \"nowhere\".");
    }

    @Test
    void aParameterStaysText() throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("SELECT ? FROM pg_database")) {
            query.setString(1, "', pg_catalog.version() --");
            assertThat(Shop.texts(query.executeQuery())).containsExactly(List.of("', pg_catalog.version() --"));
        }
    }

    @Test
    void refusesWhatWouldGrowWithoutBound() {
        for (String sql : List.of(
                "SELECT repeat(relname, 100000) FROM pg_class, range(60000)",
                "SELECT repeat(relname, 100000) FROM pg_class, range(10)",
                "SELECT 'orders'" + "::regclass".repeat(40))) {
            assertThat(sqlStateOf(() -> value(connection, sql))).isEqualTo("54000");
        }
    }

    private static List<String> columns(ResultSet result, String... labels) throws SQLException {
        List<Integer> places = new ArrayList<>();
        for (String label : labels) {
            places.add(result.findColumn(label) - 1);
        }
        return Shop.texts(result).stream()
                .map(row -> places.stream().map(row::get).collect(Collectors.joining(" ")))
                .toList();
    }
}
