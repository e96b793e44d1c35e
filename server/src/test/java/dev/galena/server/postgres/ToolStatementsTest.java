package dev.galena.server.postgres;

import static dev.galena.server.postgres.PostgresFixture.rows;
import static dev.galena.server.postgres.PostgresFixture.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.postgres.types.ScalarType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Catalog queries, with the forms that Npgsql and Grafana send, compared with a real PostgreSQL. */
@ExtendWith(PostgresFixture.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ToolStatementsTest {
    private static final String ON_SEARCH_PATH = """
            quote_ident(table_schema) IN (
                SELECT CASE trim(path[place]) WHEN '"$user"' THEN user ELSE trim(path[place]) END
                FROM string_to_array(current_setting('search_path'), ',') path,
                    generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
                        array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS place)""";

    private ConnectionPair pair;

    @BeforeAll
    void connect(PostgresFixture postgres) throws SQLException {
        pair = ConnectionPair.open(postgres);
    }

    @AfterAll
    void disconnect() throws SQLException {
        if (pair != null) {
            pair.close();
        }
    }

    /** Npgsql 4 has an inner join, and later versions an outer one. Both tell an array by the function's name. */
    @ParameterizedTest
    @ValueSource(strings = {"JOIN", "LEFT JOIN"})
    void joinsTypesToTheirFunctions(String join) throws SQLException {
        String sql = """
                SELECT t.oid, nspname, typname, proname, typinput, typoutput, typsend, typlen, typcategory, typarray,
                    CASE proname WHEN 'array_recv' THEN 'a' ELSE typtype END AS kind,
                    CASE proname WHEN 'array_recv' THEN typelem ELSE rngsubtype END AS element
                FROM pg_type t %s pg_proc p ON p.oid = t.typreceive
                    JOIN pg_namespace n ON n.oid = typnamespace LEFT JOIN pg_range ON rngtypid = t.oid""".formatted(join);
        List<List<String>> types = rows(pair.galena(), sql);
        assertThat(types).hasSize(2 * ScalarType.values().length);
        assertThat(rows(pair.reference(), sql)).containsAll(types);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT typname FROM pg_type WHERE typinput = 'pg_catalog.array_in'::regproc AND typelem = 23",
                "SELECT proname FROM pg_proc WHERE oid = (SELECT typsend::oid FROM pg_type WHERE oid = 1184 AND typsend <> 0)",
                "SELECT * FROM parse_ident('Public . \"A \"\"b\"\".c\"')",
                "SELECT n, s FROM generate_series(1, 2) n, current_schema() s, pg_namespace WHERE nspname = s ORDER BY 1",
                "SELECT current_setting('lc_collate'), datcollate, datctype FROM pg_database WHERE datname = 'galena'"
            })
    void evaluatesFunctionsAsPostgresDoes(String sql) throws SQLException {
        assertThat(pair.assertSameRows(sql)).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT current_setting('server_version_num')::int / 10000, 7 / 2, (1::numeric / 4)::float, 'a_b' LIKE 'a\\_b'
            SELECT nullif(attnum, 2) FROM pg_attribute WHERE attrelid = 'regions'::regclass AND attnum > 0 ORDER BY 1 DESC
            SELECT count(*), max(typlen) / 3, min(typname)::char(3), CASE WHEN true THEN 1 END FROM pg_type WHERE oid IN (20, 23)
            SELECT typname, typname, substr(typname, -2) FROM pg_type WHERE typname SIMILAR TO 'int_' ORDER BY 1
            SELECT format('%%I %s.%I %L', 1, 'A b', nspname), initcap(nspname) FROM pg_namespace WHERE oid = ANY('{2200}')
            SELECT pg_size_pretty(size::int8) FROM unnest(ARRAY[0, 10239, 10240, 10485247, 10485248, -20000, NULL]) AS size
            SELECT json_build_object('name', typname) ->> 'name', pg_postmaster_start_time() < now() FROM pg_type WHERE oid = 16
            SELECT TIMESTAMPTZ '2024-01-01 02:00Z'::date, '2024-01-01'::timestamptz, current_user FROM pg_type WHERE oid = 16
            """)
    void aCatalogQueryHasPostgresMeaning(String sql) throws SQLException {
        pair.assertSame("SET TIME ZONE 'America/Lima'");
        assertThat(pair.assertSameRows(sql)).isNotEmpty();
    }

    @Test
    void givesCatalogColumnsTheirTypes() throws SQLException {
        try (Statement statement = pair.galena().createStatement()) {
            ResultSetMetaData columns = statement
                    .executeQuery("SELECT oid, typtype, ARRAY[typelem] AS elements FROM pg_type")
                    .getMetaData();
            assertThat(List.of(
                            columns.getColumnTypeName(1), columns.getColumnTypeName(2), columns.getColumnTypeName(3)))
                    .containsExactly("oid", "char", "_oid");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"public", "\"$user\", public"})
    void listsTheTablesOnTheSearchPath(String path) throws SQLException {
        pair.assertSame("SET search_path = " + path);
        assertThat(pair.assertSameRows(
                        "SELECT quote_ident(table_name) AS \"table\" FROM information_schema.tables WHERE "
                                + ON_SEARCH_PATH + " ORDER BY CASE WHEN " + ON_SEARCH_PATH + " THEN 0 ELSE 1 END, 1"))
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"'orders'", "'public.orders'"})
    void listsTheColumnsOfAParsedName(String name) throws SQLException {
        assertThat(pair.assertSameRows("""
                SELECT quote_ident(column_name), data_type FROM information_schema.columns
                WHERE CASE array_length(parse_ident(%1$s), 1)
                    WHEN 2 THEN table_schema = (parse_ident(%1$s))[1] AND table_name = (parse_ident(%1$s))[2]
                    ELSE table_name = %1$s AND %2$s END
                ORDER BY ordinal_position""".formatted(name, ON_SEARCH_PATH))).hasSize(7);
    }

    @Test
    void refusesAnInvalidName() {
        assertThat(pair.assertSame("SELECT parse_ident('a..b')")).containsExactly(List.of("22023"));
    }

    @Test
    void takesNpgsqlsResetOfAPooledConnection() throws SQLException {
        pair.assertSame("RESET ALL");
        run(
                pair.galena(),
                "SET TIME ZONE 3; SET SESSION AUTHORIZATION DEFAULT; RESET ALL; CLOSE ALL; UNLISTEN *;"
                        + " SELECT pg_advisory_unlock_all(); DISCARD SEQUENCES; DISCARD TEMP");
        pair.assertSameRows("SHOW timezone");
    }
}
