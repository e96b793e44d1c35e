package dev.galena.server.postgres;

import static dev.galena.server.postgres.PostgresFixture.ENDLESS;
import static dev.galena.server.postgres.PostgresFixture.rows;
import static dev.galena.server.postgres.PostgresFixture.run;
import static dev.galena.server.postgres.PostgresFixture.sqlStateOf;
import static dev.galena.server.postgres.PostgresFixture.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.server.testing.Shop;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** Queries and sessions, through pgjdbc. */
@ExtendWith(PostgresFixture.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class JdbcTest {
    private static final String BY_CITY = "SELECT r.city, sum(o.amount), count(DISTINCT o.user_id) FROM orders o"
            + " LEFT JOIN regions r ON o.region_id = r.region_id WHERE o.dt = %s AND o.channel <> %s GROUP BY 1 ORDER BY 1";

    private Connection connection;

    @BeforeAll
    void connect(PostgresFixture postgres) throws SQLException {
        connection = postgres.connect("");
    }

    @AfterEach
    void reset() throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.rollback();
            connection.setAutoCommit(true);
        }
        run(connection, "DISCARD ALL");
    }

    @AfterAll
    void disconnect() throws SQLException {
        connection.close();
    }

    /** From the fifth run on, the driver names the statement, describes it without a portal, and asks for binary. */
    @Test
    void aPreparedStatementAgreesWithTheSourceEachTime(PostgresFixture postgres) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(BY_CITY.formatted("?", "?"));
                PreparedStatement plan = connection.prepareStatement("EXPLAIN " + BY_CITY.formatted("?", "?"))) {
            for (int run = 0; run < 8; run++) {
                LocalDate day = Shop.date(1 + run % 2);
                for (PreparedStatement statement : List.of(query, plan)) {
                    statement.setDate(1, java.sql.Date.valueOf(day));
                    statement.setString(2, "web");
                }
                assertThat(Shop.texts(query.executeQuery()))
                        .hasSize(3)
                        .isEqualTo(postgres.shop().onSource(BY_CITY.formatted("'" + day + "'", "'web'")));
                assertThat(Shop.texts(plan.executeQuery()))
                        .startsWith(List.of("Route: cube"), List.of("Cube sales_cube"));
            }
        }
    }

    @Test
    void aParameterThatDecidesAColumnsTypeIsDescribedByItsValue() throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(
                "SELECT max(date_trunc(?, ordered_at)) FROM orders WHERE ordered_at < ? AND dt::VARCHAR = ?")) {
            for (int run = 0; run < 7; run++) {
                query.setString(1, "minute");
                query.setTimestamp(2, Timestamp.valueOf("2024-01-01 00:10:30"));
                query.setDate(3, java.sql.Date.valueOf("2024-01-01"));
                try (ResultSet result = query.executeQuery()) {
                    assertThat(result.next()).isTrue();
                    assertThat(result.getObject(1)).isEqualTo(Timestamp.valueOf("2024-01-01 00:10:00"));
                }
            }
        }
    }

    @Test
    void describesAStatementBeforeItHasValues() throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(BY_CITY.formatted("?", "?"))) {
            ResultSetMetaData columns = query.getMetaData();
            assertThat(List.of(
                            columns.getColumnTypeName(1), columns.getColumnTypeName(2), columns.getColumnTypeName(3)))
                    .containsExactly("text", "numeric", "int8");
            assertThat(List.of(columns.getPrecision(2), columns.getScale(2))).containsExactly(38, 2);
            assertThat(query.getParameterMetaData().getParameterCount()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT measure(gmv) FROM public.sales_cube WHERE dt = ? AND city = ? AND amount > ? LIMIT ? | date text numeric int8
            SELECT region_id + ? FROM orders WHERE ordered_at BETWEEN ? AND ?             | int4 timestamp timestamp
            SELECT ?::timestamp with time zone, ?::oid[], ?::float, oid = ? FROM pg_class | timestamptz _oid float8 oid
            SELECT ? FROM pg_class                                                        | text
            SELECT ?                                                                      | text
            """)
    void infersTheTypesOfUntypedParameters(String sql, String expected) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(sql)) {
            ParameterMetaData parameters = query.getParameterMetaData();
            List<String> types = new ArrayList<>();
            for (int number = 1; number <= parameters.getParameterCount(); number++) {
                types.add(parameters.getParameterTypeName(number));
            }
            assertThat(String.join(" ", types)).isEqualTo(expected);
        }
    }

    @Test
    void aValueThatDecidesTheScaleIsNotRoundedToAnEarlierOnes() throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("SELECT round(1.23456789, ?)")) {
            for (int digits = 1; digits <= 8; digits++) {
                query.setInt(1, digits);
                ResultSet result = query.executeQuery();
                assertThat(result.next()).isTrue();
                assertThat(((BigDecimal) result.getObject(1)).scale()).isEqualTo(digits);
            }
        }
    }

    /** Repeated, since a plan that is kept in memory must follow the dates, and not outlast the format. */
    @Test
    void takesSupersetsFiltersOnTime() throws SQLException {
        String sql = "SELECT count(*) FROM public.sales_cube WHERE dt >= TO_DATE('2024-01-0%d', '%s')";
        for (int day : List.of(1, 2, 1, 2, 3)) {
            assertThat(value(connection, sql.formatted(day, "YYYY-MM-DD"))).isEqualTo(String.valueOf(180 - 60 * day));
        }
        assertThat(value(connection, "EXPLAIN " + sql.formatted(1, "YYYY-MM-DD")))
                .isEqualTo("Route: cube");
        assertThat(sqlStateOf(() -> run(connection, sql.formatted(1, "YYYY-DDD"))))
                .isEqualTo("0A000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT channel, sum(amount) FROM %sorders GROUP BY 1 ORDER BY 1",
                "SELECT %1$s\"orders\".\"channel\", sum(%1$sorders.amount) AS a FROM %1$sorders GROUP BY %1$sorders.channel ORDER BY 1",
                "SELECT %1$sorders.channel, count(*) FROM orders WHERE %1$sorders.dt = '2024-01-02' GROUP BY 1 ORDER BY 1"
            })
    void takesTheSchemaThatTheCatalogShows(String sql, PostgresFixture postgres) throws SQLException {
        List<List<String>> expected = postgres.shop().onSource(sql.formatted(""));
        for (String schema : List.of("public.", "\"public\".", "\"public\".", "\"public\".", "galena.PUBLIC.")) {
            assertThat(rows(connection, sql.formatted(schema))).isEqualTo(expected);
        }
        assertThat(value(connection, "EXPLAIN " + sql.formatted("public."))).isEqualTo("Route: cube");
    }

    @Test
    void currentUserIsNeverDuckDbsUser() throws SQLException {
        assertThat(value(connection, "SELECT current_user, extract(year FROM now())"))
                .isEqualTo("admin");
        assertThat(rows(connection, "SELECT user, current_database(), current_schema, version(), count(*) FROM orders"))
                .containsExactly(List.of("admin", "galena", "public", "PostgreSQL 15.0 (Galena)", "120"));
        assertThat(value(
                        connection, "SELECT \"session_user\" FROM (SELECT min(city) AS \"session_user\" FROM regions)"))
                .isEqualTo("Oslo");
    }

    @Test
    void takesTheSchemaOfCubesAndSamplesToo() throws SQLException {
        assertThat(value(
                        connection,
                        "SELECT measure(orders) FROM public.sales_cube WHERE public.sales_cube.city = 'Oslo'"))
                .isEqualTo("40");
        assertThat(value(connection, "WITH orders AS (SELECT 1) SELECT count(*) FROM public.orders TABLESAMPLE 100%"))
                .isEqualTo("120");
        assertThat(sqlStateOf(() -> run(connection, "SELECT * FROM private.orders")))
                .isEqualTo("42P01");
    }

    @Test
    void explainsInJsonAndWithARun() throws SQLException {
        assertThat(value(connection, "EXPLAIN (FORMAT JSON, COSTS OFF) SELECT count(*) FROM orders"))
                .contains("\"route\":\"cube\"");
        assertThat(rows(connection, "EXPLAIN ANALYZE (SELECT * FROM orders)"))
                .contains(List.of("Route: source"), List.of("Rows: 120"));
        assertThat(sqlStateOf(() -> run(connection, "EXPLAIN (FORMAT XML) SELECT 1")))
                .isEqualTo("0A000");
    }

    @Test
    void saysWhenAnAnswerIsApproximate() throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SELECT count(DISTINCT user_id) FROM orders");
            assertThat((Throwable) statement.getWarnings()).isNull();
            statement.execute("SELECT approx_count_distinct(user_id) FROM orders");
            assertThat((Throwable) statement.getWarnings()).hasMessageContaining("approximate");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELEC 1                                                   | 42601
            SELECT * FROM nowhere                                     | 42P01
            SELECT nothing FROM orders                                | 42703
            SELECT no_such(1)                                         | 42883
            SELECT 'x'::INT                                           | 22P02
            DELETE FROM orders                                        | 42501
            COPY orders TO 'target/copied.csv'                        | 42501
            COPY pg_class TO 'target/copied.csv'                      | 42501
            ATTACH 'target/attached.db'                               | 42501
            FROM read_csv('pom.xml')                                  | 42501
            FROM read_text('pom.xml'), pg_class                       | 42501
            FROM 'pom.xml'                                            | 42P01
            FROM 'pom.xml', pg_class                                  | 42P01
            SELECT getenv('HOME')                                     | 42501
            SELECT pg_catalog.getenv('HOME')                          | 42501
            SELECT getvariable('login') FROM pg_class                 | 42501
            SELECT current_setting('temp_directory') FROM orders      | 42501
            SELECT current_setting('temp_directory')                  | 42704
            SELECT system.main.current_setting('threads') FROM pg_am  | 42501
            SELECT pg_catalog.pg_sleep(100)                           | 42501
            FROM duckdb_settings()                                    | 42501
            FROM pg_catalog.duckdb_settings()                         | 42501
            FROM duckdb_databases, pg_class                           | 42P01
            FROM query('FROM duckdb_settings()'), pg_class            | 42501
            FROM temp.pg_settings, pg_class                           | 42P01
            FROM temp.pg_settings TABLESAMPLE 100%, pg_class          | 42P01
            FROM pg_catalog.pg_settings TABLESAMPLE 100%              | 42P01
            FROM "PG_CATALOG".pg_settings, pg_class                   | 42P01
            FROM pg_catalog.pg_authid                                 | 42P01
            FROM pg_class, orders                                     | 0A000
            SELECT 'nowhere'::regclass                                | 42P01
            SELECT * FROM pg_class, range(100000000000)               | 54000
            SHOW temp_directory                                       | 42704
            SET enable_external_access = true                         | 42704
            SET TIME ZONE 'nowhere'                                   | 22023
            SET DateStyle = German                                    | 55P02
            SET search_path = other                                   | 22023
            BEGIN ISOLATION LEVEL SERIALIZABLE                        | 55P02
            SAVEPOINT outside                                         | 25P01
            DEALLOCATE nothing                                        | 26000
            FETCH nothing                                             | 34000
            """)
    void failsWithASqlStateAndKeepsTheConnection(String sql, String state) throws SQLException {
        assertThat(sqlStateOf(() -> run(connection, sql))).isEqualTo(state);
        assertThat(value(connection, "SELECT 1")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "pg_class"})
    void refusesDeepStatementsOnBothPaths(String table) {
        for (String sql : List.of(
                "SELECT " + "abs(".repeat(900) + "1" + ")".repeat(900) + " FROM " + table,
                "WITH t0 AS (FROM " + table + ")"
                        + IntStream.range(0, 400)
                                .mapToObj(i -> ", t" + (i + 1) + " AS (FROM t" + i + ")")
                                .collect(Collectors.joining())
                        + " FROM t400",
                "SELECT '" + "x".repeat(2 << 20) + "' FROM " + table)) {
            assertThat(sqlStateOf(() -> run(connection, sql))).isEqualTo("54000");
        }
    }

    @Test
    void keepsTheStatusOfATransaction() throws SQLException {
        BaseConnection driver = connection.unwrap(BaseConnection.class);
        connection.setAutoCommit(false);
        run(connection, "SET application_name = 'before'");
        assertThat(driver.getTransactionState()).isEqualTo(TransactionState.OPEN);
        Savepoint savepoint = connection.setSavepoint();
        run(connection, "SET LOCAL application_name TO 'after'");
        assertThat(driver.getParameterStatus("application_name")).isEqualTo("after");
        assertThat(sqlStateOf(() -> run(connection, "SELECT nothing"))).isEqualTo("42703");
        assertThat(driver.getTransactionState()).isEqualTo(TransactionState.FAILED);
        assertThat(sqlStateOf(() -> run(connection, "SELECT 1"))).isEqualTo("25P02");
        connection.rollback(savepoint);
        assertThat(value(connection, "SHOW application_name")).isEqualTo("before");
        run(connection, "SET LOCAL application_name TO 'passing'");
        connection.commit();
        assertThat(driver.getTransactionState()).isEqualTo(TransactionState.IDLE);
        run(connection, "SET application_name = 'undone'");
        connection.rollback();
        assertThat(driver.getParameterStatus("application_name")).isEqualTo("before");
    }

    @Test
    void takesTheSettingsThatToolsSend() throws SQLException {
        run(connection, "SET SESSION TIMEZONE TO 'asia/calcutta'; SET ROLE NONE; SET search_path = public, \"$user\"");
        assertThat(value(connection, "SHOW TIME ZONE")).isEqualTo("Asia/Calcutta");
        assertThat(value(connection, "SELECT TIMESTAMPTZ '2024-01-01 20:00Z'::DATE"))
                .isEqualTo("2024-01-02");
        assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
    }

    @Test
    void fetchesTwoResultsInTurns() throws SQLException {
        connection.setAutoCommit(false);
        try (Statement first = connection.createStatement();
                Statement second = connection.createStatement()) {
            first.setFetchSize(700);
            second.setFetchSize(1000);
            ResultSet up = first.executeQuery("FROM range(5000)");
            ResultSet down = second.executeQuery("FROM range(5000) ORDER BY 1 DESC");
            for (int row = 0; row < 5000; row++) {
                assertThat(up.next() && down.next() && up.getInt(1) == row && down.getInt(1) == 4999 - row)
                        .isTrue();
            }
            assertThat(up.next() || down.next()).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {ENDLESS, ENDLESS + " AND EXISTS (FROM pg_class)"})
    void cancelsOnRequest(String sql) throws Exception {
        try (Statement statement = connection.createStatement()) {
            statement.unwrap(org.postgresql.jdbc.PgStatement.class).setQueryTimeoutMs(300);
            assertThatThrownBy(() -> statement.execute(sql)).hasMessageContaining("client's request");
        }
        assertThat(value(connection, "SELECT 1")).isEqualTo("1");
    }

    @Test
    void honoursStatementTimeout() throws SQLException {
        run(connection, "SET statement_timeout = '100ms'");
        assertThatThrownBy(() -> run(connection, ENDLESS)).hasMessageContaining("statement_timeout");
    }
}
