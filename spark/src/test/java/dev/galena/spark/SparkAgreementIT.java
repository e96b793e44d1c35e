package dev.galena.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.S3Server;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Sql;
import dev.galena.testing.Project;
import dev.galena.testing.RawParquet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that Galena reads the same rows as Spark from a folder or a Hive table. */
class SparkAgreementIT extends OnCluster {
    @BeforeAll
    static void createDatabase() {
        cluster.spark().sql("CREATE DATABASE IF NOT EXISTS ods");
    }

    @BeforeEach
    void open() {
        project = new Project(folder, "Asia/Shanghai");
    }

    private void model(String table, String cube) {
        project.model(cluster.settings() + "tables: {t: " + table + "}\n" + cube);
    }

    /** Runs one query on both engines. It reads the table {@code t}, which has another name in Spark. */
    private void assertAgrees(Route route, String sql, String inSpark) {
        List<List<String>> expected = cluster.spark().sql(sql.replace("FROM t", "FROM " + inSpark));
        QueryResult actual = project.query(sql);
        assertThat(expected).isNotEmpty();
        assertThat(actual.rows().stream()
                        .map(row -> row.stream().map(String::valueOf).toList()))
                .as(sql)
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(actual.route()).as(sql).isEqualTo(route);
    }

    private void putInS3(String relative) throws IOException, InterruptedException {
        S3Server s3 = cluster.s3();
        try (Stream<Path> files = Files.walk(project.path(relative))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String key = folder.relativize(file).toString();
                s3.put(file, key);
            }
        }
    }

    /** The folder on this machine, on HDFS and on S3. */
    private List<String> everywhere(String relative) throws IOException, InterruptedException {
        cluster.putInHdfs(project.path(relative), "/" + relative);
        putInS3(relative);
        return List.of(project.path(relative).toString(), cluster.uri("/" + relative), "s3a://lake/" + relative);
    }

    @Test
    void countsTheSameFilesWithTheSamePartitions() throws IOException, InterruptedException {
        int id = 0;
        for (String value : List.of("null", "Null", "a%2Fb+c", "50%", "%E9", "__HIVE_DEFAULT_PARTITION__")) {
            project.write("listed/_k=" + value + "/a.parquet", "SELECT " + ++id + " AS id");
        }
        for (String name :
                List.of("b.parquet._COPYING_", "_b.parquet", ".b.parquet", "_b=1.parquet", "_tmp/b.parquet")) {
            project.write("one.parquet", "SELECT " + ++id + " AS id").text("listed/_k=null/" + name, "");
            Files.write(project.path("listed/_k=null/" + name), Files.readAllBytes(project.path("one.parquet")));
        }
        project.text("listed/_k=null_$folder$", "").text("listed/_k=null/empty.parquet", "");
        for (String root : everywhere("listed")) {
            model("{path: '" + root + "'}", "");
            assertAgrees(Route.SOURCE, "SELECT id, _k, _k IS NULL FROM t", "parquet.`" + project.path("listed") + "`");
        }
    }

    @Test
    void refusesTableFormatsOnHdfsAndS3() throws IOException, InterruptedException {
        Map<String, String> markers = Map.of(
                "Delta Lake", "_delta_log/0.json",
                "Iceberg", "metadata/v1.metadata.json",
                "Hudi", ".hoodie/hoodie.properties",
                "Paimon", "schema/schema-0",
                "Hive ACID", "delta_0000001_0000001_0000/bucket_00000",
                "streaming sink", "_spark_metadata/0");
        markers.forEach(
                (format, marker) -> project.text("formats/" + format.charAt(2) + format.length() + "/" + marker, "{}")
                        .text("formats/" + format.charAt(2) + format.length() + "/000000_0", "id\n1\n"));
        project.text("formats/plain/metadata/a.csv", "id\n1\n").text("formats/plain/base_x/a.csv", "id\n2\n");
        for (String root : everywhere("formats").subList(1, 3)) {
            markers.keySet().forEach(format -> {
                String table = root + "/" + format.charAt(2) + format.length();
                boolean hasReader = format.matches("Delta Lake|Iceberg");
                for (String path : List.of(hasReader ? table + "/**" : table, table + "/000000_0", table + "*/0*")) {
                    model("{path: '" + path + "', format: csv}", "");
                    assertFails(
                            ErrorCode.SOURCE_UNREADABLE,
                            () -> project.query("FROM t"),
                            format,
                            hasReader ? "that folder itself" : "Export it");
                }
            });
            model("{path: '" + root + "/**/a.csv'}", "");
            assertThat(project.query("SELECT sum(id) FROM t").rows()).hasToString("[[3]]");
        }
    }

    @Test
    void refusesAHiveTableOverATableFormat() throws IOException {
        project.write("sink/k=1/a.parquet", "SELECT 1 AS id").text("sink/_spark_metadata/0", "v1");
        cluster.putInHdfs(project.path("sink"), "/sink");
        cluster.spark()
                .sql(
                        "CREATE TABLE ods.sink (id int) PARTITIONED BY (k int) STORED AS parquet LOCATION '"
                                + cluster.uri("/sink") + "'",
                        "CREATE TABLE ods.inside (id int) STORED AS parquet LOCATION '" + cluster.uri("/sink/k=1")
                                + "'",
                        "CREATE TABLE ods.borrowing (id int) PARTITIONED BY (k int) STORED AS parquet",
                        "ALTER TABLE ods.borrowing ADD PARTITION (k = 1) LOCATION '" + cluster.uri("/sink/k=1") + "'");
        for (String table : List.of("sink", "inside", "borrowing")) {
            model("{hive: ods." + table + "}", "");
            assertFails(ErrorCode.SOURCE_UNREADABLE, () -> project.query("FROM t"), "ods." + table, "streaming sink");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"USING parquet", "STORED AS orc", "STORED AS textfile"})
    void comparesCharWithoutItsPadding(String format) {
        String table = "ods.chars_" + format.replaceFirst(".* ", "");
        cluster.spark()
                .sql(
                        "CREATE TABLE " + table
                                + " (c char(5), v varchar(5), s struct<v: string, c: char(3)>, p char(4)) " + format
                                + " PARTITIONED BY (p)",
                        "INSERT INTO " + table
                                + " PARTITION (p = 'x') VALUES ('ab', 'ab ', struct('a ', 'a')), (' ab', 'ab', NULL),"
                                + " (NULL, NULL, NULL)");
        model("{hive: " + table + "}", "");
        assertAgrees(
                Route.SOURCE,
                "SELECT c = 'ab', c <= 'ab', c IN ('ab', 'z'), v = 'ab', p = 'x', s.v = 'a', rtrim(s.c) FROM t",
                table);
        assertThat(project.query("SELECT count(*) FROM t WHERE c = 'ab' AND s.c = 'a'")
                        .rows())
                .hasToString("[[1]]");
    }

    @Test
    void givesOldRowsTheDefaultOfANewColumn() {
        cluster.spark()
                .sql(
                        "CREATE TABLE ods.fees (id int, dt date) USING parquet PARTITIONED BY (dt)",
                        "INSERT INTO ods.fees VALUES (1, DATE '2024-01-01')");
        model("{hive: ods.fees}", "");
        assertAgrees(Route.SOURCE, "SELECT id FROM t", "ods.fees");
        cluster.spark()
                .sql(
                        "ALTER TABLE ods.fees ADD COLUMN fee int DEFAULT 5",
                        "INSERT INTO ods.fees (id, fee, dt) VALUES (2, NULL, DATE '2024-01-01'), (3, 7, DATE '2024-01-02')",
                        "ALTER TABLE ods.fees ALTER COLUMN fee SET DEFAULT 6");
        model("{hive: ods.fees}", "cubes: {c: {from: t, time: dt, measures: {total: sum(fee)}, engine: spark}}");
        assertAgrees(Route.SOURCE, "SELECT id, fee FROM t", "ods.fees");
        project.sync();
        assertAgrees(Route.CUBE, "SELECT dt, sum(fee) FROM t GROUP BY dt", "ods.fees");
    }

    @Test
    void rebuildsOnlyThePeriodsThatTheFirstReadersMisread() throws SQLException {
        cluster.spark()
                .sql(
                        "CREATE TABLE ods.upgraded (c char(2), dt date) USING parquet PARTITIONED BY (dt)",
                        "INSERT INTO ods.upgraded VALUES ('ab', DATE '2024-01-01')",
                        "ALTER TABLE ods.upgraded ADD COLUMN fee int DEFAULT 5",
                        "INSERT INTO ods.upgraded (c, fee, dt) VALUES ('ab', 1, DATE '2024-01-02'), ('a', 1, DATE '2024-01-03')");
        String cube = "cubes: {totals: {from: t, time: dt, dimensions: [c], measures: {total: sum(fee)}}}";
        model("{hive: ods.upgraded}", cube);
        project.sync();
        model("{hive: ods.upgraded}", cube);
        // The first release stored no reader revision.
        try (Connection catalog = DriverManager.getConnection("jdbc:sqlite:" + project.path("warehouse/catalog.db"));
                Statement statement = catalog.createStatement()) {
            statement.executeUpdate("UPDATE segments SET segment = replace(segment, ',\"revision\":1', '')");
        }
        assertThat(project.sync())
                .containsExactly("[2024-01-01, 2024-01-02) changed", "[2024-01-03, 2024-01-04) changed");
        assertThat(project.sync()).isEmpty();
    }

    @Test
    void refusesTextThatSparkComparesByACollation() {
        cluster.spark().sql("CREATE TABLE ods.collated (name string COLLATE UTF8_LCASE) USING parquet");
        model("{hive: ods.collated}", "");
        assertFails(ErrorCode.SOURCE_UNREADABLE, () -> project.query("FROM t"), "name", "UTF8_LCASE");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"INT96 Asia/Shanghai", "TIMESTAMP_MICROS America/Los_Angeles", "TIMESTAMP_MILLIS Europe/Paris"})
    void readsTheLegacyCalendarAsWritten(String writer) {
        List<String> times = new ArrayList<>(List.of(
                "0001-01-01 00:00",
                "1582-10-04 12:00",
                "1582-10-15 00:00",
                "1883-11-18 11:00",
                "1883-11-18 13:00",
                "1899-12-31 23:59",
                "1900-01-01 00:00",
                "1900-01-01 09:00",
                "2024-01-01 00:00"));
        for (int year = 100; year < 1900; year += 100) {
            times.addAll(List.of("%04d-02-28 23:30".formatted(year), "%04d-03-01 00:30".formatted(year)));
        }
        String table = "ods.legacy_" + Sql.fold(writer.replaceFirst(" .*", ""));
        cluster.spark()
                .sql(
                        "SET spark.sql.parquet.datetimeRebaseModeInWrite = LEGACY",
                        "SET spark.sql.parquet.int96RebaseModeInWrite = LEGACY",
                        "SET spark.sql.parquet.outputTimestampType = " + writer.replaceFirst(" .*", ""),
                        "SET spark.sql.session.timeZone = " + writer.replaceFirst(".* ", ""),
                        "CREATE TABLE " + table
                                + " USING parquet AS SELECT v AS written, date(v) AS day, timestamp(v) AS seen,"
                                + " CAST(v AS timestamp_ntz) AS clock, named_struct('day', date(v)) AS nested FROM VALUES "
                                + times.stream()
                                        .map(time -> "('" + time + ":00')")
                                        .collect(Collectors.joining(", ")) + " AS v(v)");
        List<List<String>> expected = cluster.spark()
                .sql("SELECT written, string(day), unix_micros(seen), string(clock), string(nested.day) FROM " + table);
        for (String source : List.of(
                "{hive: " + table + "}", "{path: '" + cluster.uri("/hive/" + table.replace(".", ".db/")) + "'}")) {
            model(source, "");
            assertThat(project.query(
                                    "SELECT written, day::TEXT, epoch_us(seen)::TEXT, clock::TEXT, nested.day::TEXT FROM t")
                            .rows())
                    .map(row -> row.stream().map(String::valueOf).toList())
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void buildsOnExecutorsFromOddFootersAndPastAHalfWrittenFile() throws IOException {
        Map<String, byte[]> files = Map.of(
                "01", new RawParquet(2).doubles("y", 1, Double.NaN).bytes(),
                "02", new RawParquet(3).doubles("y", 1, 2, 3).bytesStating(0),
                "03", new byte[] {'P', 'A', 'R', '1', 0});
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            String name = "odd/dt=2024-01-" + file.getKey() + "/a.parquet";
            Files.write(project.text(name, "").path(name), file.getValue());
        }
        cluster.putInHdfs(project.path("odd"), "/odd");
        cluster.spark()
                .sql(
                        "CREATE TABLE ods.odd (y double) PARTITIONED BY (dt date) STORED AS parquet LOCATION '"
                                + cluster.uri("/odd") + "'",
                        "MSCK REPAIR TABLE ods.odd");
        project.view(
                "t",
                "FROM (VALUES (1::DOUBLE, DATE '2024-01-01'), ('nan', '2024-01-01'), (1, '2024-01-02'), (2, '2024-01-02'), (3, '2024-01-02')) v(y, dt)");
        for (String source : List.of("{path: '" + cluster.uri("/odd") + "'}", "{hive: ods.odd}")) {
            model(source, "cubes: {c: {from: t, time: dt, measures: {large: count(*) FILTER (y > 1)}, engine: spark}}");
            project.delete("warehouse");
            assertThat(project.galena().sync().failures())
                    .singleElement()
                    .asString()
                    .contains("dt=2024-01-03/a.parquet", "not a whole");
            project.assertQuery(
                    Route.CUBE,
                    "SELECT dt, count(*) FILTER (y > 1) AS large FROM t WHERE dt < '2024-01-03' GROUP BY dt");
            assertFails(
                    ErrorCode.SOURCE_UNREADABLE,
                    () -> project.query("SELECT count(*) FROM t"),
                    "dt=2024-01-03/a.parquet");
        }
    }
}
