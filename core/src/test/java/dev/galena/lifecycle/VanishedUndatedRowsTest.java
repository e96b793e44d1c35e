package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rows without a time vanish with the unsealed file that held them. */
class VanishedUndatedRowsTest extends LifecycleTestBase {
    @BeforeEach
    void threeDays() {
        project.model(MODEL + "    merge: []\n");
        for (int day = 1; day <= 3; day++) {
            write("orders/" + day + ".parquet", day);
        }
        project.view("orders", "FROM '@/orders/*.parquet'").sync();
    }

    private void write(String file, int day) {
        String orders = ordersOf("2024-01-0" + day);
        project.write(file, orders + " UNION ALL SELECT * REPLACE (NULL::DATE AS dt) FROM (" + orders + ")");
    }

    @Test
    void aSealRemovesNoneWhateverItsOptionsAllow() {
        project.delete("orders/3.parquet");
        UpdateReport report = galena().seal("sales", "2024-01-02", DEFAULTS.withAllowDeletes(true));
        assertThat(report.items()).extracting(UpdateReport.Item::action).containsExactly(UpdateReport.Action.SEALED);
        assertThat(galena().segments("sales").segments().get(0).sourceRows()).isEqualTo(12);
    }

    @Test
    void aDayIsNotSealedWhileTheyKeepItsOwnUndatedRowsFromBeingBuilt() {
        project.delete("orders/3.parquet");
        // The seal freezes this day, but its file has no undated rows to freeze with it.
        project.write("orders/0.parquet", ordersOf("2023-12-31"));
        galena().sync();
        project.delete("orders/0.parquet");
        write("orders/late.parquet", 1);

        assertFails(
                () -> galena().seal("sales", "2024-01-02", DEFAULTS), ErrorCode.CONFLICT, "2024-01-01", "undated rows");
        assertThat(segments()).contains("[2023-12-31, 01-01) SEALED", "[01-01, 01-02) FRESH");
    }

    @Test
    void aRenamedFileOfAFrozenDayDoesNotFreezeThem() throws IOException {
        project.write("orders/more.parquet", ordersOf("2024-01-01")).sync();
        project.oracle().execute("CREATE TABLE recorded AS FROM read_parquet('" + project.path("orders") + "/[12m]*')");
        project.delete("orders/3.parquet").delete("orders/more.parquet");
        Files.move(project.path("orders/1.parquet"), project.path("orders/renamed.parquet"));
        galena().seal("sales", "2024-01-02", DEFAULTS);

        project.assertQueryAs(Route.MIXED, BY_DAY, BY_DAY.replace("orders", "recorded"));
    }

    @Test
    void aSyncThatSealsReportsThemOnce() {
        project.model(MODEL + "    merge: []\n    seal_after: 2d\n").delete("orders/3.parquet");
        UpdateReport report = galena().sync();
        assertThat(report.items(UpdateReport.Action.SEALED)).hasSize(1);
        assertThat(report.failures())
                .singleElement()
                .satisfies(failure -> assertThat(failure.message()).contains("undated", "2024-01-03", "has vanished"));
    }
}
