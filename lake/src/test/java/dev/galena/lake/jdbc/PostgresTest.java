package dev.galena.lake.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.DatabaseServer;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("sources")
class PostgresTest extends ChecksumContract {
    private static DatabaseServer server;

    @BeforeAll
    static void start() throws Exception {
        server = DatabaseServer.postgres();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Override
    String newDatabase() throws SQLException {
        return server.newDatabase();
    }

    @Override
    String sleep() {
        return "pg_sleep(600)::text";
    }

    @Override
    String countSleepers() {
        return "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    }

    @Test
    void keepsEveryDigit() {
        execute("CREATE TYPE mood AS ENUM ('sad', 'ok')", "CREATE DOMAIN price AS numeric(9,3)", """
                CREATE TABLE t (id serial, b bool, i2 int2, i8 int8, f4 real, f8 float8, n numeric(38,10), free numeric,
                    hundreds numeric(5,-2), p price, m money, c char(4), d date, ts timestamp, tz timestamptz, tm time,
                    span interval, u uuid, j jsonb, tags text[], ints int[], e mood, bytes bytea, ip inet)""", """
                INSERT INTO t VALUES
                (1, true, -32768, 9223372036854775807, 1.1754944e-38, 5e-324, 9999999999999999999999999999.9999999999,
                    0.000000000000000000001, 1234500, 1.005, 12.34, 'ab', '0044-03-15 BC', '1500-02-28 23:59:59.999999',
                    '1000-01-01 00:00:00.000001+00', '24:00:00', '1 mon 00:00:00.000001',
                    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": 1.10}', '{"x,y",NULL}', '{1,NULL}', 'ok', '\\x00ff', '10.0.0.1'),
                (2, false, 0, -9223372036854775808, 'NaN', '-Infinity', 0, 12345678901234567, NULL, NULL, NULL, '', 'infinity',
                    '0001-01-01 10:00:00 BC', '-infinity', '00:00:00.000001', NULL, NULL, 'null', '{}', '{}', NULL, '', NULL)""");
        model("tables: {t: {connection: erp, table: PUBLIC.T, columns: {ints: 'INTEGER[]'}}}");
        project.sync();
        assertThat(typedValues())
                .containsExactly(
                        "b BOOLEAN true | false",
                        "i2 SMALLINT -32768 | 0",
                        "i8 BIGINT 9223372036854775807 | -9223372036854775808",
                        "f4 FLOAT 1.1754944e-38 | nan",
                        "f8 DOUBLE 5e-324 | -inf",
                        "n DECIMAL(38,10) 9999999999999999999999999999.9999999999 | 0.0000000000",
                        "free DECIMAL(38,21) 0.000000000000000000001 | 12345678901234567.000000000000000000000",
                        "hundreds DECIMAL(38,0) 1234500 | <null>",
                        "p DECIMAL(9,3) 1.005 | <null>",
                        "m DECIMAL(38,2) 12.34 | <null>",
                        "c VARCHAR ab | ",
                        "d DATE 0044-03-15 (BC) | infinity",
                        "ts TIMESTAMP 1500-02-28 23:59:59.999999 | 0001-01-01 (BC) 10:00:00",
                        "tz TIMESTAMP WITH TIME ZONE 1000-01-01 00:00:00.000001+00 | -infinity",
                        "tm TIME 24:00:00 | 00:00:00.000001",
                        "span VARCHAR 1 mon 00:00:00.000001 | <null>",
                        "u UUID a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | <null>",
                        "j VARCHAR {\"a\": 1.10} | null",
                        "tags VARCHAR [\"x,y\",null] | []",
                        "ints INTEGER[] [1, NULL] | []",
                        "e VARCHAR ok | <null>",
                        "bytes BLOB \\x00\\xFF | ",
                        "ip VARCHAR 10.0.0.1 | <null>");
        project.sync();
        assertThat(copy("PUBLIC.T").fetchedRows()).isZero();

        execute("UPDATE t SET n = 'NaN' WHERE id = 2");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE)).contains("its column \"n\" (numeric) holds 'NaN'");
    }

    @Test
    void readsArraysAsDeclaredLists() {
        execute(
                "CREATE TABLE t AS SELECT 1 AS id, ARRAY[E'a\\n\"b\\\\', 'null', NULL] AS words, ARRAY[1.5] AS numbers");
        model("tables: {t: {connection: erp, table: t, columns: {words: 'VARCHAR[]', numbers: 'DOUBLE[]'}}}");
        project.sync();
        assertAsDatabase(Route.SOURCE, "SELECT words[1], words[2], words[3], numbers[1] FROM t");
        model("tables: {t: {connection: erp, table: t, columns: {numbers: 'INTEGER[]'}}}");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE)).contains("holds '[1.5]'");
    }

    @Test
    void partitionsInstantsInTheModelsZone() {
        execute(
                "CREATE TABLE t (id int, moment timestamptz)",
                "INSERT INTO t SELECT i, '2024-11-02 04:00+00'::timestamptz + i * interval '1 hour' FROM generate_series(0, 72) i",
                "INSERT INTO t VALUES (100, 'infinity'), (101, NULL)");
        model(
                "zone: America/New_York\ntables: {t: {connection: erp, table: t}}\ncubes: {c: {from: t, time: moment, measures: {s: sum(id)}}}");
        project.sync();
        execute("UPDATE t SET id = -id WHERE id IN (24, 48)", "SET TimeZone = 'America/New_York'");
        assertThat(project.sync()).containsExactly("[2024-11-03, 2024-11-04) changed");
        assertThat(copy("t").fetchedRows()).isEqualTo(25);
        assertAsDatabase(Route.CUBE, "SELECT CAST(CAST(moment AS DATE) AS VARCHAR), sum(id) FROM t GROUP BY 1");
    }

    @Test
    void aTableThatIsBeingReloadedIsNeverSeenEmpty() throws Exception {
        execute("CREATE TABLE t (id int)", "INSERT INTO t VALUES (1)", "CREATE MATERIALIZED VIEW m AS SELECT 5 AS id");
        model("tables: {m: {connection: erp, table: m}, t: {connection: erp, table: t}}");
        try (var loader = DatabaseServer.connect(url);
                var statement = loader.createStatement()) {
            loader.setAutoCommit(false);
            statement.execute("TRUNCATE t; INSERT INTO t VALUES (2)");
            var sync = CompletableFuture.supplyAsync(project::sync);
            while (!sync.isDone()
                    && answer("SELECT count(*) FROM pg_locks WHERE NOT granted").equals(List.of(List.of("0")))) {
                Thread.sleep(10);
            }
            loader.commit();
            sync.join();
        }
        assertAsDatabase(Route.SOURCE, "SELECT * FROM t, m");
    }

    @Test
    void readsATableWholeIfItChangesWithinTheTransaction() {
        execute("CREATE VIEW t AS SELECT i AS id, random() AS x FROM generate_series(1, 5) i");
        model("tables: {t: {connection: erp, table: t}}");
        project.sync();
        project.sync();
        assertThat(copy("t").fetchedRows()).isEqualTo(10);
        assertAsDatabase(Route.SOURCE, "SELECT id FROM t");
    }

    @Test
    void copiesManyRowsAndLongValues() {
        execute(
                "CREATE TABLE t AS SELECT i AS id, DATE '2024-01-01' + i % 3 AS dt, repeat('é', CASE i WHEN 7 THEN 9000000 ELSE 50 END) AS x FROM generate_series(1, 75000) i");
        model(
                "tables: {t: {connection: erp, table: t, key: id, updated_at: dt}}\ncubes: {c: {from: t, time: dt, measures: {s: sum(id)}}}");
        project.sync();
        execute("UPDATE t SET id = -id WHERE id % 3 = 0 OR id = 8");
        project.sync();
        assertThat(copy("t").fetchedRows()).isEqualTo(25_001);
        assertAsDatabase(Route.SOURCE, "SELECT count(*), sum(id), sum(length(x)) FROM t");
    }
}
