package dev.galena.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A statement that fails has the SQLSTATE that a real PostgreSQL gives it. */
@ExtendWith(PostgresFixture.Shared.class)
@Tag("slow")
class SqlStateTest {
    private static final String FAILING = """
            SELECT 'x'::int
            SELECT 'x'::bool
            SELECT 'x'::uuid
            SELECT 'x'::float8
            SELECT 'x'::numeric(5,2)
            SELECT '99999999999'::int
            SELECT 99999999999::int
            SELECT 1000.5::numeric(3,1)
            SELECT 2147483647 + 1
            SELECT 9223372036854775807 * 2
            SELECT abs((-2147483648)::int)
            SELECT '2024-13-45'::date
            SELECT '2024-02-30 10:00'::timestamp
            SELECT '25:61'::time
            SELECT 'x'::interval
            SELECT make_date(2024,13,1)
            SELECT 'x'::json
            SELECT (SELECT 1 UNION ALL SELECT 2)
            SELECT a, count(*) FROM (SELECT 1 a) t
            SELECT a FROM (SELECT 1 a) t, (SELECT 1 a) u
            SELECT 1 FROM (SELECT 1 a) t WHERE count(*) > 1
            SELECT sum(count(*))
            SELECT sqrt(-1)
            SELECT 1 % 0
            SELECT 1.5::float8 / 0
            SELECT sum(amount) / (count(*) - 120) FROM orders
            SELECT typlen / 0 FROM pg_type
            SELECT ln(0)
            SELECT channel::int FROM orders
            SELECT channel::date FROM orders
            SELECT 'Division by zero'::int
            SELECT lower(1)
            SELECT 1 FROM orders WHERE dt < 1
            SELECT pg_nothing()
            SELECT nothing FROM pg_type
            """;

    @Test
    void agreesWithPostgres(PostgresFixture postgres) throws SQLException {
        try (ConnectionPair pair = ConnectionPair.open(postgres)) {
            Assertions.assertAll(FAILING.lines()
                    .map(sql -> () -> assertThat(pair.assertSame(sql)).as(sql).hasSize(1)));
        }
    }
}
