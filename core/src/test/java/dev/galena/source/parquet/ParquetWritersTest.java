package dev.galena.source.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.engine.Engine;
import dev.galena.query.Route;
import dev.galena.source.SourceFile;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.testing.Project;
import dev.galena.testing.RawParquet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parquet as other writers than DuckDB leave it. */
class ParquetWritersTest {
    private static final String TABLE = "zone: Asia/Shanghai\ntables: {t: {path: data}}\n";
    private static final String SPARK_2 = "'org.apache.spark.version': '2.4.8'";

    @TempDir
    Path folder;

    private Project project;

    @BeforeEach
    void open() {
        project = new Project(folder, "Asia/Shanghai").model(TABLE);
    }

    @AfterEach
    void close() {
        project.close();
    }

    private void write(String file, byte[] bytes) throws IOException {
        Files.write(project.text(file, "").path(file), bytes);
    }

    @Test
    void countsRowsByTheirGroups() throws IOException {
        write(
                "data/dt=2024-01-01/a.parquet",
                new RawParquet(3).longs("x", 10, 20, 30).bytesStating(0));
        write("data/dt=2024-01-02/a.parquet", new RawParquet(2).longs("x", 1, 2).bytesStating(7));
        project.model(TABLE + "cubes: {c: {from: t, time: dt, measures: {total: sum(x)}}}")
                .view(
                        "t",
                        "SELECT x::BIGINT x, DATE '2024-01-01' + (x < 10)::INT dt FROM unnest([10, 20, 30, 1, 2]) u(x)");
        project.assertQuery(Route.SOURCE, "SELECT count(*) FROM t");
        project.assertQuery(Route.SOURCE, "SELECT dt, count(*), sum(x) FROM t GROUP BY dt");
        project.sync();
        project.assertQuery(Route.CUBE, "SELECT dt, count(*), sum(x) FROM t GROUP BY dt");
    }

    @Test
    void findsNanOutsideTheStatistics() throws IOException {
        write(
                "data/dt=2024-01-01/a.parquet",
                new RawParquet(2).doubles("y", 1, Double.NaN).longs("x", 1, 10).bytes());
        project.model(TABLE + "cubes: {c: {from: t, time: dt, measures: {large: count(*) FILTER (y > 1)}}}")
                .view("t", "FROM (VALUES (1::DOUBLE, 1::BIGINT), ('nan', 10)) v(y, x)");
        project.assertQuery(Route.SOURCE, "SELECT sum(x) FROM t WHERE y > 1");
        project.assertQuery(Route.SOURCE, "SELECT max(y) FROM t");
        project.sync();
        project.assertQuery(Route.CUBE, "SELECT count(*) FILTER (y > 1) AS large FROM t");
    }

    @Test
    void namesTheFileAndTheCauseWhereDuckDbCannotRead() throws IOException {
        write("data/keys.parquet", new RawParquet(2).keysOnly("m").bytes());
        assertUnreadable("SELECT count(*) FROM t", "data/keys.parquet", "MAP_KEY_VALUE", "DuckDB cannot read");

        project.delete("data/keys.parquet");
        write(
                "data/dt=2024-01-01/halves.parquet",
                new RawParquet(2).longs("x", 1, 2).splitHalves("h").bytes());
        assertThat(project.query("SELECT sum(x) FROM t").rows()).hasToString("[[3]]");
        assertUnreadable("SELECT max(h) FROM t", "halves.parquet", "BYTE_STREAM_SPLIT", "DuckDB cannot read");
        project.model(TABLE + "cubes: {c: {from: t, time: dt, measures: {most: max(h)}}}");
        assertThat(project.galena().sync().failures().toString()).contains("halves.parquet", "BYTE_STREAM_SPLIT");
    }

    private void assertUnreadable(String sql, String... words) {
        assertThatThrownBy(() -> project.query(sql))
                .hasMessageContainingAll(words)
                .hasMessageNotContaining("not a whole")
                .isInstanceOfSatisfying(
                        GalenaException.class,
                        fault -> assertThat(fault.code()).isEqualTo(ErrorCode.SOURCE_UNREADABLE));
    }

    /** Stores the values as they are given, under a writer's notes. */
    private void store(String file, String select, String notes, boolean int96) {
        project.text(file, "")
                .oracle()
                .execute("COPY (" + select + ") TO "
                        + Sql.text(project.path(file).toString()) + " (kv_metadata {" + notes
                        + "}, write_timestamp_as_int96 " + int96 + ")");
    }

    private List<String> texts(String column) {
        return project.query("SELECT CAST(" + column + " AS VARCHAR) FROM t ORDER BY id").rows().stream()
                .map(row -> String.valueOf(row.get(0)))
                .toList();
    }

    @Test
    void readsSparksLegacyCalendarAsWritten() {
        String stored = "SELECT %d id, DATE '0001-01-01' - 2 AS day, TIMESTAMPTZ '1899-12-31 16:00:00Z' AS seen,"
                + " TIMESTAMP '1000-01-01' AS clock, {days: [day, NULL], keyed: MAP {'a': day}, clock: clock} AS nested";
        String spark3 = "'org.apache.spark.version': '3.5.0'";
        store("data/1.parquet", stored.formatted(1), SPARK_2, false);
        store(
                "data/2.parquet",
                stored.formatted(2),
                spark3 + ", 'org.apache.spark.legacyDateTime': '', 'org.apache.spark.timeZone': 'UTC'",
                false);
        store("data/3.parquet", stored.formatted(3), spark3, false);
        assertThat(texts("day")).containsExactly("0001-01-01", "0001-01-01", "0001-12-30 (BC)");
        assertThat(texts("seen::TIMESTAMP"))
                .containsExactly("1900-01-01 00:00:00", "1900-01-01 00:05:43", "1900-01-01 00:05:43");
        assertThat(texts("[clock, nested.clock] = [TIMESTAMP '1000-01-01', '1000-01-01']"))
                .containsOnly("true");
        assertThat(texts("nested.days = [day, NULL] AND nested.keyed['a'] = day"))
                .containsOnly("true");
        assertThat(project.query("SELECT count(*) FROM t WHERE day = '0001-01-01'")
                        .rows())
                .hasToString("[[2]]");

        project.model(TABLE + "cubes: {c: {from: t, time: seen, measures: {total: sum(id), first: min(seen)}}}")
                .view(
                        "t",
                        "FROM (VALUES (1, TIMESTAMPTZ '1900-01-01 00:00:00'), (2, TIMESTAMPTZ '1899-12-31 16:00:00Z'),"
                                + " (3, TIMESTAMPTZ '1899-12-31 16:00:00Z')) v(id, seen)");
        String sql = "SELECT min(seen), sum(id) FROM t WHERE seen >= '1900-01-01'";
        project.assertQuery(Route.SOURCE, sql);
        project.sync();
        project.assertQuery(Route.CUBE, sql);

        project.model(TABLE.replace("Asia/Shanghai", "UTC"));
        assertThat(texts("seen::TIMESTAMP")).containsOnly("1899-12-31 16:00:00");
    }

    @Test
    void movesOnlyOldValues() {
        store(
                "data/a.parquet",
                "FROM (VALUES (1, TIMESTAMP '1899-12-31 16:00:00.5'), (2, '2024-01-01 10:00:00'), (3, NULL)) v(id, seen)",
                "'org.apache.spark.version': '3.0.1'",
                true);
        assertThat(texts("seen")).containsExactly("1899-12-31 15:54:17.5", "2024-01-01 10:00:00", "null");

        // Statistics clear this file, so a filter can still skip its row groups.
        store("data/a.parquet", "SELECT DATE '1582-10-15' AS day, TIMESTAMPTZ '2024-01-01' AS seen", SPARK_2, false);
        try (Engine engine = new Engine(ZoneId.of("UTC"), 1L << 28, folder.resolve("spill"))) {
            assertThat(LegacyCalendarColumns.find(
                            engine,
                            List.of(new SourceFile(
                                    "data/a.parquet", project.path("data/a.parquet"), "", "", 0, Map.of())),
                            ZoneId.of("UTC")))
                    .isEmpty();
        }
    }
}
