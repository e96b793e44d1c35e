package dev.galena.lake.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.lifecycle.UpdateOptions;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.DatabaseServer;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs against MySQL with {@code -Dgalena.test.mysqld=PROGRAM}. */
@Tag("sources")
class MariaDbTest extends ChecksumContract {
    private static DatabaseServer server;

    @BeforeAll
    static void start() throws Exception {
        server = DatabaseServer.mySql();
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
    String timestamp() {
        return "DATETIME(6)";
    }

    @Override
    String sleep() {
        return "SLEEP(600)";
    }

    @Override
    String countSleepers() {
        return "SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'";
    }

    @Test
    void keepsEveryDigit() {
        execute("SET sql_mode = '', time_zone = '+08:00'", """
                CREATE TABLE t (id int, flag tinyint(1), u8 tinyint unsigned, padded int(6) zerofill, u64 bigint unsigned,
                    f float, x double, n decimal(38,10), one bit, bits bit(64), y year, d date, dt datetime(6),
                    ts timestamp(6) NULL, tm time(6), c char(4), latin varchar(9) CHARSET latin1, e enum('a','int'),
                    s set('a','b'), j json, bytes varbinary(9), body text)""", """
                INSERT INTO t VALUES
                (1, 7, 255, 42, 18446744073709551615, 16777215, 1.7976931348623157e308, 9999999999999999999999999999.9999999999,
                    1, 18446744073709551615, 2155, '1000-01-01', '9999-12-31 23:59:59.999999', '2024-01-01 08:00:00.000001',
                    '23:59:59.999999', 'ab', 'é', 'int', 'a,b', '{"a": 1}', x'00ff', 'a\\0b'),
                (2, -1, NULL, NULL, 0, 0.1, 0.1, NULL, 0, 0, NULL, '0000-00-00', '0000-00-00 00:00:00', '0000-00-00 00:00:00',
                    NULL, '', NULL, NULL, '', NULL, '', '')""");
        model(
                "tables: {t: {connection: erp, table: t}}\ncubes: {c: {from: t, time: ts, dimensions: [flag], measures: {s: sum(u64)}}}");
        project.sync();
        assertThat(typedValues())
                .containsExactly(
                        "flag TINYINT 7 | -1",
                        "u8 SMALLINT 255 | <null>",
                        "padded BIGINT 42 | <null>",
                        "u64 UBIGINT 18446744073709551615 | 0",
                        "f FLOAT 16777215.0 | 0.1",
                        "x DOUBLE 1.7976931348623157e+308 | 0.1",
                        "n DECIMAL(38,10) 9999999999999999999999999999.9999999999 | <null>",
                        "one BOOLEAN true | false",
                        "bits UBIGINT 18446744073709551615 | 0",
                        "y SMALLINT 2155 | <null>",
                        "d DATE 1000-01-01 | <null>",
                        "dt TIMESTAMP 9999-12-31 23:59:59.999999 | <null>",
                        "ts TIMESTAMP WITH TIME ZONE 2024-01-01 00:00:00.000001+00 | <null>",
                        "tm TIME 23:59:59.999999 | <null>",
                        "c VARCHAR ab | ",
                        "latin VARCHAR é | <null>",
                        "e VARCHAR int | <null>",
                        "s VARCHAR a,b | ",
                        "j VARCHAR {\"a\": 1} | <null>",
                        "bytes BLOB \\x00\\xFF | ",
                        "body VARCHAR a\0b | ");
        assertAsDatabase(Route.CUBE, "SELECT sum(u64) FROM t");

        execute("UPDATE t SET f = 16777214 WHERE id = 1");
        project.sync();
        assertThat(copy("t").fetchedRows()).isOne();
        assertThat(typedValues()).contains("f FLOAT 16777214.0 | 0.1");

        execute("UPDATE t SET d = '2024-02-00' WHERE id = 1");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE)).contains("its column \"d\" (date) holds '2024-02-00'");
        execute("UPDATE t SET d = NULL, tm = '838:59:59' WHERE id = 1");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE)).contains("its column \"tm\" (time(6)) holds '838:59:59");
    }

    @Test
    void findsAChangeAtTheEndOfALongValue() {
        execute(
                "CREATE TABLE t (id int, a longblob, b longtext)",
                "INSERT INTO t VALUES (1, repeat('a', 9000000), repeat('b', 9000000))");
        model("tables: {t: {connection: erp, table: t}}");
        project.sync();
        execute("UPDATE t SET b = concat(b, 'c')");
        project.sync();
        assertAsDatabase(Route.SOURCE, "SELECT octet_length(a), length(b) FROM t");
    }

    @Test
    void takesAZeroDateAsUpdatedAt() {
        createPayments();
        execute("SET sql_mode = ''", "UPDATE pay SET changed = '0000-00-00'");
        salesModel(KEYED);
        project.sync();
        execute("UPDATE pay SET amount = 1 WHERE id = 10");
        project.sync();
        assertThat(copy("pay").fetchedRows()).isOne();
        assertPayments();
    }

    @Test
    void aTableThatIsSwappedForAReloadedOneIsNeverSeenEmpty() {
        createPayments();
        execute("CREATE TABLE next LIKE shops", "SET lock_wait_timeout = 0");
        salesModel("");
        galena().sync(UpdateOptions.defaults().withProgress(step -> {
                    if (step.cube().equals("erp") && step.subject().equals("shops")) {
                        execute("INSERT INTO next SELECT * FROM shops");
                        assertThatThrownBy(() -> execute("RENAME TABLE shops TO old, next TO shops"))
                                .hasMessageContaining("Lock wait timeout");
                    }
                }))
                .requireSuccess();
        assertAsDatabase(Route.SOURCE, "SELECT * FROM shops");
    }
}
