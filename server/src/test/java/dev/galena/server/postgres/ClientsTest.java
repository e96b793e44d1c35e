package dev.galena.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The real psql, psycopg, asyncpg and SQLAlchemy. */
@ExtendWith(PostgresFixture.Shared.class)
@ParameterizedClass
@MethodSource("dev.galena.server.postgres.ClientProgram#folders")
@Tag("slow")
record ClientsTest(Path folder) {
    @Test
    void psqlListsDescribesAndQueries(PostgresFixture postgres) throws IOException {
        String output =
                ClientProgram.in(folder, "psql").run(postgres.port(), Map.of(), """
                \\dt
                \\d
                \\d orders
                \\d+ public.orders
                \\d+ sales_cube
                \\dv+
                \\dn
                \\l
                \\du
                \\df
                \\di
                \\dp
                SELECT city, measure(gmv) FROM sales_cube GROUP BY 1 \\; SELECT 'pg_class' AS second;
                EXPLAIN SELECT count(*) FROM orders;
                \\set FETCH_COUNT 2
                SELECT 'row ' || range FROM range(5);
                """, "-XAw", "-vON_ERROR_STOP=1");
        assertThat(output.lines())
                .noneMatch(line -> line.startsWith("ERROR") || line.startsWith("WARNING"))
                .containsSubsequence(
                        "public|orders|table|admin",
                        "public|regions|table|admin",
                        "public|sales_cube|view|admin",
                        "Table \"public.orders\"",
                        "amount|numeric(12,2)|||",
                        "Table \"public.orders\"",
                        "View \"public.sales_cube\"",
                        "public|admin",
                        "pg_class",
                        "Route: cube",
                        "row 4");
        assertThat(output).contains("measure(buyers)", "galena|admin|UTF8", "杭州|1155.00");
    }

    @Test
    void pythonsDriversQueryAndReflect(PostgresFixture postgres) throws IOException {
        ClientProgram python = ClientProgram.in(folder, "python3");
        try (InputStream script = ClientsTest.class.getResourceAsStream("clients.py")) {
            String output = python.run(postgres.port(), Map.of(), new String(script.readAllBytes(), UTF_8), "-");
            ClientProgram.require(!output.contains("ModuleNotFoundError"), output);
            assertThat(output).isEqualTo("passed\n");
        }
    }
}
