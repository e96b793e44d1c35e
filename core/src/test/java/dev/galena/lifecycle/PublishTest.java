package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.segment.Progress;
import dev.galena.sql.Field;
import dev.galena.storage.LocalFiles;
import dev.galena.testing.Background;
import dev.galena.testing.Project;
import dev.galena.testing.Rows;
import dev.galena.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishTest {
    private static final PublishRequest BY_CITY = PublishRequest.of(List.of("city", "category_name"), Path.of("out"));
    private static final String FROM =
            " FROM orders o LEFT JOIN categories USING (category_id) LEFT JOIN regions USING (region_id)";
    private static final String EXPECTED =
            "SELECT city, category_name, count(*), sum(amount), sum(amount) FILTER (amount > 50), dt" + FROM
                    + " GROUP BY ALL";

    @TempDir
    private static Path template;

    private Project project;

    @BeforeAll
    static void build() {
        try (Project built = Shop.create(template, 3).model(Shop.MODEL + "    cuboids: [{include: [channel]}]\n")) {
            built.sync();
        }
    }

    @BeforeEach
    void create(@TempDir Path folder) throws IOException {
        project = ProjectCopier.copy(template, folder);
    }

    @AfterEach
    void close() {
        project.close();
    }

    @Test
    void writesWhatAQueryGivesAndNothingOnARerun() throws Exception {
        PublishReport first = publish(BY_CITY);
        assertThat(first.written()).containsExactly("dt=2024-01-01", "dt=2024-01-02", "dt=2024-01-03");
        assertThat(first.columns()).map(Field::name).containsExactly("city", "category_name", "orders", "gmv", "large");
        assertThat(first.leftOut()).contains("buyers", "cheapest", "spread", "closing");
        assertPublished(EXPECTED);

        Map<Path, FileTime> before = times();
        List<Progress.Step> steps = new ArrayList<>();
        assertThat(publish(BY_CITY.withProgress(steps::add)).unchanged()).isEqualTo(3);
        assertThat(steps).as("no period is read").isEmpty();
        assertThat(times()).isEqualTo(before);
    }

    @Test
    void followsTheSourceWhetherItIsBuiltOrNot() throws Exception {
        publish(BY_CITY);
        Shop.writeDay(project, "2024-01-02", 1);
        Shop.writeDay(project, "2024-01-04", 0);
        project.delete("orders/dt=2024-01-01");
        PublishReport report = publish(BY_CITY);
        assertThat(report.written()).containsExactly("dt=2024-01-02", "dt=2024-01-04");
        assertThat(report.removed()).containsExactly("dt=2024-01-01");
        assertThat(project.path("out/dt=2024-01-01")).doesNotExist();
        assertPublished(EXPECTED);

        project.galena().sync(UpdateOptions.defaults().withAllowDeletes(true)).requireSuccess();
        assertThat(publish(BY_CITY).written()).isEmpty();
    }

    @Test
    void followsADerivedDimensionAndIgnoresNewKeys() throws Exception {
        publish(BY_CITY);
        project.write(
                "categories.parquet",
                "SELECT i::INT category_id, 'cat' || i category_name, 'dept' || i % 3 department FROM range(100) t(i) WHERE i <> 6");
        assertThat(publish(BY_CITY).written()).isEmpty();

        project.write(
                "categories.parquet",
                "SELECT i::INT category_id, 'new' || i category_name, 'dept' || i % 3 department FROM range(6) t(i)");
        assertThat(publish(BY_CITY).written()).hasSize(3);
        assertPublished(EXPECTED);
    }

    @Test
    void publishesFrozenPeriodsFromTheCubeAndOtherSealedOnesAsTheirSourceIs() throws Exception {
        project.galena().seal("sales", "2024-01-03", UpdateOptions.defaults()).requireSuccess();
        Shop.writeDay(project, "2024-01-02", 1);
        project.oracle().execute("CREATE TABLE expected AS " + EXPECTED);
        project.delete("orders/dt=2024-01-01");
        publish(BY_CITY);
        assertPublished("FROM expected");
    }

    @Test
    void rewritesAllForOtherColumns() throws Exception {
        publish(BY_CITY);
        PublishRequest other =
                PublishRequest.of(List.of("dt", "CHANNEL"), Path.of("out")).withMeasures(List.of("buyers", "closing"));
        assertThat(publish(other).written()).hasSize(3);
        assertPublished("SELECT channel, count(DISTINCT buyer), sum(amount), dt FROM orders GROUP BY ALL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {column: ts, grain: month}                | 2024-01-01 |
            {column: ts}                              | %Y-%m-%d   |
            {column: ts, grain: hour}                 | %Y-%m-%d   | %H
            {column: "ts::TIMESTAMPTZ", grain: hour}  | %Y-%m-%d   | %H
            {column: day, format: yyyyMMdd}           | %Y-%m-%d   |
            """)
    void partitionsEveryKindOfTimeAndKeepsLargeSumsExact(String time, String day, String hour) throws Exception {
        project.galena().dropAll("sales", UpdateOptions.defaults());
        project.model("""
                tables: {events: {path: events}}
                cubes:
                  sales: {from: events, time: $time, dimensions: [kind], measures: {total: sum(big)}}
                """.replace("$time", time))
                .write("events/all.parquet", """
                        SELECT ts, strftime(ts, '%Y%m%d') AS day, 7::UBIGINT kind, 9223372036854775807 big FROM (VALUES
                        (TIMESTAMP '2024-01-05 03:10'), ('2024-01-05 03:20'), ('2024-01-06 14:00'), (NULL)) t(ts)""")
                .view("events", "FROM '@/events/all.parquet'");
        project.oracle()
                .execute("CREATE TABLE expected AS SELECT kind::DECIMAL(38), sum(big)::DECIMAL(38), strftime(ts, '"
                        + day + "')" + (hour == null ? "" : ", strftime(ts, '%H')") + " FROM events GROUP BY ALL");
        PublishRequest request = PublishRequest.of(List.of("kind"), Path.of("out"));
        assertThat(publish(request).written()).anyMatch(name -> name.startsWith("dt=__HIVE_DEFAULT_PARTITION__"));
        assertSame("FROM read_parquet('@/out/**/*.parquet', hive_types_autocast = false)", "FROM expected");

        // With the source gone, only a query that the cube matches can succeed.
        project.sync();
        project.galena().seal("sales", "2024-02-01", UpdateOptions.defaults()).requireSuccess();
        project.write(
                "events/all.parquet",
                "SELECT NULL::TIMESTAMP ts, NULL::VARCHAR AS day, 7::UBIGINT kind, 9223372036854775807 big");
        project.delete("out");
        publish(request);
        assertSame("FROM read_parquet('@/out/**/*.parquet', hive_types_autocast = false)", "FROM expected");
    }

    @Test
    void writesNoPartitionWhereAnInnerJoinLeavesNoRows() throws Exception {
        project.model(Shop.MODEL.replace("LEFT JOIN regions", "JOIN regions"));
        publish(BY_CITY);
        project.write("regions.parquet", "SELECT 99 region_id, 'Oslo' city");
        assertThat(publish(BY_CITY).removed()).hasSize(3);
        List<Progress.Step> steps = new ArrayList<>();
        assertThat(publish(BY_CITY.withProgress(steps::add)).unchanged()).isZero();
        assertThat(steps).isEmpty();
    }

    @Test
    void finishesWhatAnInterruptedRunLeft() throws Exception {
        Progress crash = step -> {
            if (step.subject().equals("dt=2024-01-03")) {
                throw new IllegalStateException("crash");
            }
        };
        assertThatThrownBy(() -> publish(BY_CITY.withProgress(crash))).hasMessage("crash");
        assertThat(publish(BY_CITY).written()).containsExactly("dt=2024-01-03");

        assertThatThrownBy(() -> publish(BY_CITY.withMeasures(List.of("buyers")).withProgress(crash)))
                .hasMessage("crash");
        project.delete("out/dt=2024-01-03");
        assertThat(publish(BY_CITY).written()).hasSize(3);
        assertPublished(EXPECTED);
    }

    @Test
    void takesTurnsWithAnotherPublisher() throws Exception {
        try (Galena other = Galena.open(project.path(""))) {
            CompletableFuture<PublishReport> theirs = Background.supply(() -> other.publish("sales", BY_CITY));
            assertThat(publish(BY_CITY).written().size()
                            + theirs.get().written().size())
                    .isEqualTo(3);
        }
        assertPublished(EXPECTED);
    }

    @Test
    void leavesOtherPeoplesFilesAlone() {
        publish(BY_CITY);
        project.text("out/dt=2023-12-31/data.parquet", "theirs").text("out/dt=2024-01-01/notes.txt", "theirs");
        project.delete("orders/dt=2024-01-01");
        assertThat(publish(BY_CITY).removed()).containsExactly("dt=2024-01-01");
        assertThat(project.path("out/dt=2024-01-01/notes.txt")).exists();

        Shop.writeDay(project, "2023-12-31", 0);
        assertThatThrownBy(() -> publish(BY_CITY)).hasMessageContaining("did not write dt=2023-12-31/data.parquet");
        assertThat(project.path("out/dt=2023-12-31/data.parquet")).hasContent("theirs");
    }

    @Test
    void refusesFoldersThatAreNotItsOwn() throws IOException {
        project.text("reports/q1.txt", "theirs");
        Files.createSymbolicLink(project.path("link"), project.path("orders"));
        Map.of(
                        "reports",
                        "q1.txt",
                        "reports/q1.txt",
                        "a file",
                        "orders",
                        "table orders",
                        "orders/result",
                        "table orders",
                        "link/result",
                        "table orders",
                        "warehouse/out",
                        "warehouse",
                        ".",
                        "warehouse")
                .forEach((target, words) -> assertThatThrownBy(
                                () -> publish(PublishRequest.of(List.of(), Path.of(target))))
                        .hasMessageContaining(words));
        assertThat(LocalFiles.children(project.path("reports"))).hasSize(1);
        assertThat(project.path("orders/result")).doesNotExist();
    }

    @Test
    void refusesAManifestThatIsNotItsOwn() {
        project.text("out/_galena_publish.json", "{\"format\": 1, \"cube\": \"stock\", \"partitions\": {}}");
        assertThatThrownBy(() -> publish(BY_CITY)).hasMessageContaining("another cube, stock");
        for (String manifest : List.of("", "{\"format\": 1}", """
                {"format": 1, "cube": "sales", "partitions": {"../reports": {"inputs": "", "file": ""}}}""")) {
            project.text("out/_galena_publish.json", manifest);
            assertThatThrownBy(() -> publish(BY_CITY)).hasMessageContaining("damaged");
        }
    }

    @Test
    void suggestsNames() {
        assertThatThrownBy(() -> publish(PublishRequest.of(List.of("cty"), Path.of("out"))))
                .hasMessageContaining("Did you mean \"city\"");
        assertThatThrownBy(() -> publish(BY_CITY.withMeasures(List.of("gvm"))))
                .hasMessageContaining("Did you mean \"gmv\"");
        assertThat(project.path("out")).doesNotExist();
    }

    private PublishReport publish(PublishRequest request) {
        return project.galena().publish("sales", request);
    }

    private void assertPublished(String expected) throws SQLException {
        assertSame("FROM read_parquet('@/out/*/*')", expected);
    }

    private void assertSame(String published, String expected) throws SQLException {
        project.view("published", published);
        assertThat(Rows.difference(
                        project.oracle().query("FROM published").rows(),
                        project.oracle().query(expected).rows(),
                        false))
                .isEmpty();
    }

    private Map<Path, FileTime> times() throws IOException {
        Map<Path, FileTime> times = new HashMap<>();
        try (Stream<Path> files = Files.walk(project.path("out"))) {
            for (Path file : files.toList()) {
                times.put(file, Files.getLastModifiedTime(file));
            }
        }
        return times;
    }
}
