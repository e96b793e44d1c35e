package dev.galena.lake.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.sql.ErrorCode;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** H2 stands for the databases that Galena knows only through JDBC. */
@Tag("sources")
class OtherDatabaseTest extends CopyContract {
    static String inMemory() {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";NON_KEYWORDS=EPOCH";
    }

    @Override
    String newDatabase() {
        return inMemory();
    }

    @Test
    void keepsEveryDigit() {
        execute("""
                CREATE TABLE t (id INT, b BOOLEAN, f REAL, n DECIMAL(30,10), wide DECIMAL(60,20), d DATE, ns TIMESTAMP(9),
                    tz TIMESTAMP(9) WITH TIME ZONE, u UUID, bytes VARBINARY(9))""", """
                INSERT INTO t VALUES (1, true, 0.5, 1e-10, 1.125, '1000-01-01', '2024-01-01 00:00:00.000000001',
                    '2024-01-01 08:00:00.000001+08', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', x'00ff')""");
        model("tables: {t: {connection: erp, table: t}}");
        project.sync();
        assertThat(typedValues())
                .containsExactly(
                        "B BOOLEAN true",
                        "F DOUBLE 0.5",
                        "N DECIMAL(30,10) 0.0000000001",
                        "WIDE DECIMAL(38,3) 1.125",
                        "D DATE 1000-01-01",
                        "NS TIMESTAMP_NS 2024-01-01 00:00:00.000000001",
                        "TZ TIMESTAMP WITH TIME ZONE 2024-01-01 00:00:00.000001+00",
                        "U UUID a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
                        "BYTES BLOB \\x00\\xFF");
        execute("UPDATE t SET tz = '2024-01-01 00:00:00.000000001+00'");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE)).contains("its column \"TZ\"");
        model("tables: {t: {connection: erp, table: t, columns: {n: HUGEINT}}}");
        assertThat(syncFailure(ErrorCode.INVALID_MODEL)).contains("cannot store HUGEINT exactly");
    }

    @Test
    void namesAMissingDriver() {
        url = "jdbc:nothing://somewhere";
        model("tables: {t: {connection: erp, table: t}}");
        assertThat(syncFailure(ErrorCode.SOURCE_UNREADABLE))
                .contains("no JDBC driver takes its jdbc:nothing: URL", "plugins");
    }
}
