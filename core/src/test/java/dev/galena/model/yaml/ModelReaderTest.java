package dev.galena.model.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.engine.Engine;
import dev.galena.model.CronSchedule;
import dev.galena.model.CubeDefinition;
import dev.galena.model.CubeDefinition.Audit;
import dev.galena.model.CubeDefinition.Automatic;
import dev.galena.model.CubeDefinition.Groups;
import dev.galena.model.CubeDefinition.OverTime;
import dev.galena.model.CubeDefinition.Policy;
import dev.galena.model.LocatedText;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition.FileBased;
import dev.galena.model.TableDefinition.Union;
import dev.galena.model.time.CalendarAge;
import dev.galena.model.time.Grain;
import dev.galena.model.time.MergeWindow;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelReaderTest {
    private static final String SMALL = """
            tables:
              t: {path: data}
            cubes:
              c:
                from: t
                time: dt
            """;
    private static final String FULL = """
            zone: Asia/Shanghai
            memory: 512MiB
            freshness: 5m
            warehouse: ../store
            tables:
              订单:
                path: data/orders
                columns: &types
                  dt: VARCHAR
                  amount: DECIMAL(20,2)
                csv: {header: false, delimiter: "\\x01", nulls: ['\\N', NULL, ''], encoding: GB18030}
                corrections: {path: data/fixes, key: id, order_by: fixed_at}
              web: {path: web, columns: *types}
              both: {union: [订单, WEB]}
            cubes:
              sales:
                from: |

                  both o
                  LEFT JOIN web w ON o.id = w.id
                time: {column: o.dt, format: yyyyMMddHH, grain: hour}
                dimensions: [o.a, "coalesce(o.b, 0) AS b"]
                measures:
                  balance: {sql: sum(o.amount), over_time: last}
                  users: {sql: approx_count_distinct(o.id), precision: 12}
                cuboids:
                  - hierarchy: [[a, b]]
                    max: 3
                merge: [year, day]
                retention: 6mo
                seal_after: 2w
                audit: {tolerance: 10%}
                schedule: {sync: "0 1 * * *"}
                engine: embedded
            """;

    @TempDir
    Path project;

    @Test
    void fillsInDefaults() throws IOException {
        Model model = read(SMALL);
        assertThat(model.zone().getId()).isEqualTo("UTC");
        assertThat(model.memory()).isEqualTo(2L << 30);
        assertThat(model.warehouse()).isEqualTo(project.resolve("warehouse"));
        CubeDefinition cube = model.requireCube("C");
        assertThat(cube.time().grain()).isEqualTo(Grain.DAY);
        assertThat(cube.cuboids()).isEqualTo(new Automatic(0.5));
        assertThat(cube.policy())
                .isEqualTo(new Policy(
                        List.of(MergeWindow.WEEK, MergeWindow.MONTH),
                        Optional.empty(),
                        Optional.empty(),
                        false,
                        new Audit(7, 0, true),
                        Map.of()));
        assertThat(read(SMALL + "    storage_budget: 25%").cubes().get(0).cuboids())
                .isEqualTo(new Automatic(0.25));
    }

    @Test
    void readsEverySetting() throws IOException {
        Model model = read(FULL);
        assertThat(model.memory()).isEqualTo(512L << 20);
        assertThat(model.freshness()).isEqualTo(Duration.ofMinutes(5));
        assertThat(model.warehouse()).isEqualTo(project.resolveSibling("store"));
        FileBased orders = (FileBased) model.table("订单").orElseThrow().origin();
        assertThat(orders.files().csv().delimiter()).contains("\u0001");
        assertThat(orders.files().csv().nulls()).contains(List.of("\\N", "NULL", ""));
        assertThat(orders.corrections().orElseThrow().files().csv())
                .isEqualTo(orders.files().csv());
        assertThat(orders.corrections().orElseThrow().files().columns().keySet())
                .containsExactly("dt", "amount");
        assertThat(model.table("both").orElseThrow().origin()).isEqualTo(new Union(List.of("订单", "web")));

        CubeDefinition cube = model.requireCube("sales");
        assertThat(cube.from().position().line()).isEqualTo(19);
        assertThat(cube.dimensions()).extracting(LocatedText::value).containsExactly("o.a", "coalesce(o.b, 0) AS b");
        assertThat(cube.measures().get(0).overTime()).contains(OverTime.LAST);
        assertThat(cube.measures().get(1).precision()).hasValue(12);
        assertThat(((Groups) cube.cuboids()).groups().get(0).max()).hasValue(3);
        assertThat(cube.policy())
                .isEqualTo(new Policy(
                        List.of(MergeWindow.DAY, MergeWindow.YEAR),
                        Optional.of(new CalendarAge(6, ChronoUnit.MONTHS)),
                        Optional.of(new CalendarAge(2, ChronoUnit.WEEKS)),
                        false,
                        new Audit(7, 0.1, true),
                        Map.of(CronSchedule.Task.SYNC, new CronSchedule("0 1 * * *"))));
    }

    @Test
    void readsAFileSavedOnWindows() throws IOException {
        assertThat(read("\uFEFF" + FULL.replace("\n", "\r\n"))).isEqualTo(read(FULL));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            dimension: [a]                     | Did you mean "dimensions"?
            time: dt                           | given twice; the first is at line 6
            dimensions: a                      | must be a list
            dimensions: [coalesce(a, b)]       | ends a value at each comma
            dimensions: [name: a]              | expression AS name
            dimensions: [*a]                   | YAML alias
            derived: a: b                      | not valid YAML
            measures: {m: {sql: x, precision: 3}} | from 4 to 18
            measures: {m: }                    | must be given a value
            merge: [day]                       | coarser than the grain
            retention: 6m                      | h, d, w, mo or y
            retention: 0d                      | from 1h
            expire_sealed: maybe               | true or false
            storage_budget: 50                 | such as 50%
            cuboids: [{hierarchy: [a, b]}]     | list of lists
            cuboids: some                      | "all" or a list
            schedule: {synk: x}                | Did you mean "sync"?
            schedule: {sync: daily}            | five cron fields
            schedule: {sync: 0 25 * * *}       | minute, hour, day
            schedule: {sync: 0 0 31 2 *}       | no day that exists
            engine: flink                      | embedded or spark
            """)
    void namesTheLineOfAnErrorInACube(String line, String message) {
        assertRefused(SMALL + "    " + line, 7, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            u: data.csv                                 | {path: data/orders}
            u: {format: csv}                            | needs "path"
            T: {path: x}                                | given twice
            u: {hive: a.b.c}                            | such as ods.clicks
            u: {hive: ods.clicks, format: csv}          | the metastore describes it
            u: {path: "gs://bucket/x"}                  | gs:// paths are not supported
            u: {path: "s3a://id:ke/y@bucket/x"}         | core-site.xml
            u: {path: x, format: orc}                   | one of parquet, csv, json
            u: {path: x, columns: {a: DECIMAL(9,2)}}    | ends a value at each comma
            u: {path: x, csv: {encoding: GB1803}}       | Did you mean "GB18030"?
            u: {path: x, csv: {delimiter: '\\x01'}}     | need double quotes
            u: {union: [tt]}                            | Did you mean "t"?
            u: {union: [t, t]}                          | twice
            u: {union: [t, u]}                          | u -> u
            u: {union: [t], path: x}                    | cannot have "path"
            """)
    void namesTheLineOfAnErrorInATable(String line, String message) {
        assertRefused("tables:\n  t: {path: data}\n  " + line, 3, message);
    }

    @Test
    void namesTheLineOfOtherErrors() {
        assertRefused(SMALL + "zone: +08:00", 7, "Name a region");
        assertRefused(SMALL + "zone: asia/shanghi", 7, "Did you mean \"Asia/Shanghai\"?");
        assertRefused(SMALL + "warehouse: .", 7, "a folder of its own");
        assertRefused(SMALL + "memory: 2", 7, "such as 2GB");
        assertRefused(SMALL + "spark: {conf: {spark.hadoop.fs.s3a.secret.key: x}}", 7, "cannot be in galena.yaml");
        for (String value : List.of(
                "-Xss4m -Dfs.s3a.secret.key=x", "jdbc:mysql://db/hive?user=a&password=x", "postgresql://a:x@db/hive")) {
            assertRefused(SMALL + "spark: {conf: {spark.any: '" + value + "'}}", 7, "cannot be in galena.yaml");
        }
        assertRefused(SMALL + "spark: {conf: {fs.defaultFS: x}}", 7, "spark.hadoop.fs.defaultFS");
        assertRefused(SMALL + "spark: {conf: {spark.submit.deployMode: cluster}}", 7, "always client");
        assertRefused(SMALL + "warehouse: hdfs://name/galena", 7, "remote: {segments: hdfs://name/galena}");
        assertRefused(SMALL + "remote: {segments: elsewhere}", 7, "hdfs://, s3:// or s3a://");
        assertRefused(SMALL + "remote: {s3: {endpoint: 'minio:9000'}}", 7, "must be a URL");
        assertRefused(SMALL + "remote: {s3: {endpoint: 'http://id:key@minio'}}", 7, "cannot be in galena.yaml");
        assertRefused(
                SMALL + "remote: {s3: {region: a}}\nspark: {conf: {spark.hadoop.fs.s3a.endpoint.region: b}}",
                7,
                "Keep one of them");
        assertRefused(SMALL + "\tzone: UTC", 7, "Indent with spaces");
        assertRefused(SMALL + "zone: \u0001", 7, "U+0001");
        assertRefused(SMALL + "---\nzone: UTC", 7, "not valid YAML");
        assertRefused(SMALL.replace("  c:", "  T:"), 4, "name of the table at line 2");
        assertRefused("tables:\n  a: {union: [b]}\n  b: {union: [a]}", 2, "a -> b -> a");
        assertRefused("```yaml\n" + SMALL + "```", 1, "code fence");
        assertRefused("zone:\u00A0UTC\n\n" + SMALL, 1, "U+00A0");
        assertRefused(SMALL + "zone：UTC\n", 7, "U+FF1A");
        assertRefused("# nothing yet", 1, "empty");
    }

    @Test
    void limitsSizeNestingAndAliases() {
        assertRefused("#".repeat(2 << 20), 1, "1 MiB");
        assertRefused("tables: " + "[".repeat(100_000), 1, "nested");
        assertRefused("tables: &a [*a]", 1, "alias");
        String doubling = IntStream.range(0, 40)
                .mapToObj(level -> "&a%d [*a%d, *a%d]".formatted(level + 1, level, level))
                .collect(Collectors.joining(", ", "tables: [&a0 x, ", "]"));
        assertRefused(doubling, 1, "Aliases expand");
    }

    @Test
    void saysWhereItLookedForAMissingFile() {
        assertThatThrownBy(() -> ModelReader.read(project))
                .hasMessageContainingAll(project.toString(), "-C", "galena demo");
    }

    @Test
    void duckDbKnowsEveryZoneThatIsAccepted() {
        try (Engine engine = new Engine(ZoneId.of("UTC"), 1L << 28, project)) {
            assertThat(engine.list("SELECT name FROM pg_timezone_names()", row -> row.getString(1)))
                    .containsAll(ZoneId.getAvailableZoneIds());
        }
    }

    private Model read(String yaml) throws IOException {
        Files.writeString(project.resolve(Model.FILE_NAME), yaml);
        return ModelReader.read(project);
    }

    private void assertRefused(String yaml, int line, String message) {
        assertThatThrownBy(() -> read(yaml))
                .isInstanceOfSatisfying(
                        GalenaException.class, fault -> assertThat(fault.code()).isEqualTo(ErrorCode.INVALID_MODEL))
                .hasMessageContainingAll("galena.yaml:" + line + ": ", message);
    }
}
