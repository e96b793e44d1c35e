package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.catalog.CubeState;
import dev.galena.catalog.JoinKeys;
import dev.galena.catalog.Layer;
import dev.galena.catalog.Segment;
import dev.galena.catalog.StoredFile;
import dev.galena.lifecycle.AuditReport.Mismatch;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import dev.galena.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditTest {
    private static final String WEEK = "[2024-01-01, 2024-01-08)";
    private static final String THIRD = "[2024-01-03, 2024-01-04)";
    private static final String ON_THIRD = "period = DATE '2024-01-03' - DATE '1970-01-01'";
    private static final String FEW_CUBOIDS = "    cuboids: [{include: [channel]}]\n";
    private static final AuditOptions ALL = AuditOptions.defaults().withAll(true);
    private static final AuditOptions REPAIR = ALL.withRepair(true);

    @TempDir
    private static Path template;

    private Project project;
    private WarehouseCorrupter corrupter;

    /** A merged week, and one day after it. */
    @BeforeAll
    static void build() {
        try (Project built = Shop.create(template, 8).model(Shop.MODEL + FEW_CUBOIDS)) {
            built.sync();
        }
    }

    @BeforeEach
    void create(@TempDir Path folder) throws IOException {
        project = ProjectCopier.copy(template, folder);
        corrupter = new WarehouseCorrupter(project);
    }

    @AfterEach
    void close() {
        project.close();
    }

    @Test
    void passesASoundCubeAndSkipsStalePeriods() {
        Shop.writeDay(project, "2024-01-03", 1);
        AuditReport report = audit(REPAIR);
        assertThat(report.mismatches()).isEmpty();
        assertThat(report.checked()).isEqualTo(7);
        assertThat(report.stale()).map(String::valueOf).containsExactly(THIRD);
        assertThat(report.files()).isGreaterThan((int)
                corrupter.state().segments().stream().flatMap(Segment::files).count());

        project.sync();
        assertThat(audit(ALL).mismatches()).isEmpty();
    }

    @Test
    void namesOnlyTheUncheckedPeriodsOfItsRange() {
        sealWeekAndDeleteItsSource();
        Shop.writeDay(project, "2024-01-08", 1);
        AuditReport sealed = audit(AuditOptions.defaults().withRange("2024-01-03", "2024-01-04"));
        assertThat(sealed.unverifiable()).map(String::valueOf).containsExactly(THIRD);
        assertThat(sealed.stale()).isEmpty();

        AuditReport stale = audit(AuditOptions.defaults().withRange("2024-01-08", "2024-01-09"));
        assertThat(stale.unverifiable()).isEmpty();
        assertThat(stale.stale()).map(String::valueOf).containsExactly("[2024-01-08, 2024-01-09)");
    }

    @Test
    void namesOnlyTheSegmentsOfAnotherGrainThatItsRangeTouches() {
        project.model(Shop.MODEL.replaceFirst("time: \\{", "time: {grain: month, "));
        assertThat(audit(AuditOptions.defaults().withRange("2024-01-01", "2024-02-01"))
                        .stale())
                .hasSize(2);
        assertThat(audit(AuditOptions.defaults().withRange("2024-02-01", "2024-03-01"))
                        .stale())
                .isEmpty();
    }

    @Test
    void passesEstimatesAndRoundedSums() {
        project.model("""
                tables: {readings: {path: readings.parquet}}
                cubes:
                  sales:
                    from: readings
                    time: {column: ts}
                    dimensions: [kind]
                    measures:
                      cancelling: sum(swing)
                      mean: avg(swing)
                      odd: sum(special)
                      tight: var_samp(1e9 + id % 3 / 7)
                      constant: stddev_pop(0.1e0 + id * 0)
                      flags: count_if(id % 2 = 0)
                      coarse: {sql: approx_count_distinct(id), precision: 6}
                      fine: approx_count_distinct(id % 9000)
                      tails: approx_quantile(exp(id % 997 / 50), [0, 0.01, 0.5, 1])
                      ties: approx_quantile(id % 2, 0.48)
                      span: max(to_days(kind))
                """).write("readings.parquet", """
                        SELECT i id, (i % 3)::INT kind, sin(i) * 1e12 swing, ['inf', 'nan', '1'][i % 3 + 1]::DOUBLE special,
                               CASE WHEN i % 100 > 0 THEN TIMESTAMP '2024-01-01' + to_seconds(i * 7) END ts
                        FROM range(100000) t(i)""");
        project.galena()
                .dropAll("sales", UpdateOptions.defaults().withForce(true))
                .requireSuccess();
        project.sync();
        AuditReport report = audit(ALL);
        assertThat(report.mismatches()).isEmpty();
        assertThat(report.checked()).isEqualTo(10);
    }

    @Test
    void comparesOnlyWhatASegmentHoldsAfterTheModelChanges() {
        project.model(
                Shop.MODEL.replace("o.quantity, ", "o.order_hour, ") + "      most: max(o.quantity)\n" + FEW_CUBOIDS);
        AuditReport report = audit(ALL);
        assertThat(report.mismatches()).isEmpty();
        assertThat(report.checked()).isEqualTo(8);
    }

    @Test
    void drawsAnotherSampleEachTime() {
        Set<String> samples = new HashSet<>();
        AuditOptions options = AuditOptions.defaults().withSample(2).withProgress(step -> samples.add(step.subject()));
        // One sample names at most two ranges, besides the empty subject.
        for (int run = 0; run < 20 && samples.size() <= 3; run++) {
            AuditReport report = audit(options);
            assertThat(report.checked()).isEqualTo(2);
            assertThat(report.widened()).isFalse();
        }
        assertThat(samples).hasSizeGreaterThan(3);
    }

    @Test
    void namesWrongValuesThatHaveTheRightChecksum() {
        record Fault(String column, String value, String detail) {}
        List<Fault> byDay = List.of(
                new Fault("sum_", "$ + 0.01", "gmv is"),
                new Fault("m2_", "$ * 1.0001", "spread is"),
                new Fault("mean_", "$ + 0.001", "the mean behind spread is"),
                new Fault("bitmap_", "NULL", "buyers is 0"),
                new Fault("hll", "NULL", "rough is 0"),
                new Fault("digest_", "max($) OVER ()", "middle is"),
                new Fault("dim_", "upper($)", "a group is"));
        for (int day = 0; day < byDay.size(); day++) {
            Segment week = corrupter.segment(0);
            Fault fault = byDay.get(day);
            corrupter.alter(
                    week,
                    week.parts().get(0).layer(),
                    fault.column(),
                    fault.value(),
                    "period = " + (week.range().from() + day));
        }
        List<Mismatch> mismatches = audit(ALL).mismatches();
        assertThat(mismatches).hasSameSizeAs(byDay);
        for (int day = 0; day < byDay.size(); day++) {
            String date = "2024-01-0" + (day + 1);
            assertThat(mismatches.get(day).range()).hasToString("[" + date + ", 2024-01-0" + (day + 2) + ")");
            assertThat(mismatches.get(day).segment()).hasToString(WEEK);
            assertThat(mismatches.get(day).detail()).contains(byDay.get(day).detail(), "dt = " + date);
        }
    }

    @Test
    void repairsAWrongPeriodOnlyWhenAsked() {
        Segment week = corrupter.segment(0);
        corrupter.alter(week, week.parts().get(0).layer(), "sum_", "$ + 1", ON_THIRD);
        CubeState before = corrupter.state();
        assertThat(audit(ALL).isSound()).isFalse();
        assertThat(corrupter.state().segments()).isEqualTo(before.segments());
        assertThat(corrupter.state().periodsWithWrongValues()).hasSize(1);

        assertRepairs(THIRD);
        assertThat(project.galena().history("sales"))
                .last()
                .satisfies(event -> assertThat(event.why()).isEqualTo("damaged"));
    }

    @Test
    void widensPastTheTolerance() {
        Segment week = corrupter.segment(0);
        corrupter.alter(week, week.parts().get(0).layer(), "sum_", "$ + 1", "true");
        AuditReport report = audit(AuditOptions.defaults().withSample(2));
        assertThat(report.widened()).isTrue();
        assertThat(report.checked()).isEqualTo(8);
        assertThat(report.mismatches()).hasSize(7);
    }

    @Test
    void staysWithinTheTolerance() {
        Segment week = corrupter.segment(0);
        corrupter.alter(week, week.parts().get(0).layer(), "sum_", "$ + 1", "true");
        project.model(Shop.MODEL + FEW_CUBOIDS + "    audit: {sample: 2, tolerance: 1}\n");
        assertThat(audit(AuditOptions.defaults()).widened()).isFalse();
    }

    @Test
    void rebuildsEveryPeriodOfADamagedLayer() throws IOException {
        corrupter.overwrite(
                corrupter.segment(0).parts().get(0).layer().cuboids().get(1).file());
        Files.delete(corrupter.path(
                corrupter.segment(1).parts().get(0).layer().joins().get(0).unmatched()));
        assertThat(audit(AuditOptions.defaults().withSample(1)).mismatches())
                .map(mismatch -> mismatch.segment() + mismatch.detail())
                .satisfiesExactly(
                        detail -> assertThat(detail).contains(WEEK, "checksum"),
                        detail -> assertThat(detail).contains("[2024-01-08, 2024-01-09)", "missing"));
        assertRepairs("[2024-01-01, 2024-01-09)");
    }

    @Test
    void repairsDamagedJoinKeysThatAChangedDimensionNeeds() throws IOException {
        for (JoinKeys keys : corrupter.segment(0).parts().get(0).layer().joins()) {
            corrupter.overwrite(keys.matched());
        }
        project.write(
                "regions.parquet", "SELECT i::INT region_id, ['杭州', 'Lyon', '', NULL][i + 1] city FROM range(4) t(i)");
        AuditReport report = audit(REPAIR);
        assertThat(report.repaired()).map(String::valueOf).containsExactly(WEEK);
        project.sync();
        assertAnswers();
    }

    @Test
    void derivesASealedRollUpAgainWithoutItsSource() throws IOException {
        String sql = "SELECT channel, sum(amount), count(DISTINCT buyer) FROM orders GROUP BY 1 ORDER BY 1";
        var before = project.assertQuery(Route.CUBE, sql).rows();
        sealWeekAndDeleteItsSource();

        corrupter.overwrite(
                corrupter.segment(0).rollUp().orElseThrow().cuboids().get(0).file());
        AuditReport damaged = audit(REPAIR);
        assertThat(damaged.unverifiable()).map(String::valueOf).containsExactly(WEEK);
        assertThat(damaged.checked()).isEqualTo(1);
        assertThat(damaged.repaired()).map(String::valueOf).containsExactly(WEEK);

        Segment week = corrupter.segment(0);
        corrupter.alter(week, week.rollUp().orElseThrow(), "sum_", "$ * 2", "true");
        AuditReport wrong = audit(REPAIR);
        assertThat(wrong.mismatches())
                .singleElement()
                .satisfies(mismatch -> assertThat(mismatch.detail()).contains("roll-up", "gmv"));
        assertThat(wrong.isSound()).isTrue();
        assertThat(project.galena().query(sql).rows()).isEqualTo(before);
    }

    @Test
    void neverDerivesARollUpFromWrongSealedPeriods() {
        sealWeekAndDeleteItsSource();
        Segment week = corrupter.segment(0);
        corrupter.alter(week, week.parts().get(0).layer(), "sum_", "$ + 1", ON_THIRD);
        assertRefused("Restore the warehouse");
        assertThatThrownBy(() -> project.galena().query("SELECT sum(amount) FROM orders"))
                .isInstanceOf(GalenaException.class);
    }

    @Test
    void rebuildsSealedPeriodsThatStillHaveTheirSource() throws IOException {
        project.galena().seal("sales", "2024-01-08", UpdateOptions.defaults()).requireSuccess();
        corrupter.overwrite(
                corrupter.segment(0).parts().get(0).layer().cuboids().get(0).file());
        assertRepairs(WEEK);
    }

    @Test
    void keepsADamagedPeriodWhoseSourceHasVanishedAndRepairsTheOthers() throws IOException {
        corrupter.overwrite(
                corrupter.segment(0).parts().get(0).layer().cuboids().get(0).file());
        project.delete("orders/dt=2024-01-03");
        Layer damaged = corrupter.segment(0).parts().get(0).layer();
        assertThat(audit(REPAIR).failures())
                .singleElement()
                .satisfies(failure -> assertThat(failure.message()).startsWith(THIRD));
        assertThat(corrupter.state().damagedPeriods()).hasSize(1);
        assertThat(corrupter.segment(0).periods()).hasSize(7);
        assertThat(corrupter.segment(0).layers()).contains(damaged);
        project.assertQuery(Route.CUBE, "SELECT sum(amount) FROM orders WHERE dt <> '2024-01-03'");
    }

    @Test
    void rebuildsAllThatUsesADamagedDictionaryInOneCommit() throws IOException {
        for (List<StoredFile> files :
                corrupter.state().settings().dictionaries().values()) {
            corrupter.overwrite(files.get(0));
        }
        long version = corrupter.state().version();
        assertRepairs("[2024-01-01, 2024-01-09)");
        // One version records the damage.
        assertThat(corrupter.state().version()).isEqualTo(version + 2);

        Shop.writeDay(project, "2024-01-09", 0);
        project.sync();
        assertAnswers();
    }

    @Test
    void refusesToRebuildADictionaryThatFrozenDataUses() throws IOException {
        sealWeekAndDeleteItsSource();
        corrupter.overwrite(corrupter.dictionary());
        assertRefused("dictionary");
    }

    private void sealWeekAndDeleteItsSource() {
        project.galena().seal("sales", "2024-01-08", UpdateOptions.defaults()).requireSuccess();
        IntStream.rangeClosed(1, 7).forEach(day -> project.delete("orders/dt=2024-01-0" + day));
    }

    private void assertRefused(String words) {
        CubeState before = corrupter.state();
        AuditReport report = audit(REPAIR);
        assertThat(report.isSound()).isFalse();
        assertThat(report.repaired()).isEmpty();
        assertThat(report.failures()).singleElement().satisfies(failure -> {
            assertThat(failure.code()).isEqualTo(ErrorCode.STORAGE);
            assertThat(failure.message()).contains(words);
        });
        assertThat(corrupter.state().segments()).isEqualTo(before.segments());
    }

    private void assertRepairs(String range) {
        AuditReport report = audit(REPAIR);
        assertThat(report.failures()).isEmpty();
        assertThat(report.repaired()).map(String::valueOf).containsExactly(range);
        assertThat(report.isSound()).isTrue();
        assertAnswers();
    }

    private void assertAnswers() {
        assertThat(audit(ALL).mismatches()).isEmpty();
        project.assertQuery(Route.CUBE, "SELECT quantity, sum(amount), count(DISTINCT buyer) FROM orders GROUP BY 1");
    }

    private AuditReport audit(AuditOptions options) {
        return project.galena().audit("sales", options);
    }
}
