package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.Route;
import dev.galena.segment.Progress;
import dev.galena.sql.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class MergeTest extends LifecycleTestBase {
    @Test
    void daysBecomeWeeksAndMonthsWithoutReadingTheSource() {
        addDays("2024-01-25", "2024-01-26");
        addDays("2024-01-27", "2024-01-29");
        assertSync("built [01-25, 01-26) new", "built [01-27, 01-29) new");
        addDays("2024-01-29", "2024-01-30");
        assertThat(assertSync("built [01-29, 01-30) new", "merged [01-25, 01-29) policy")
                        .sourceRowsRead())
                .isEqualTo(4);
        project.assertQuery(Route.CUBE, BY_CHANNEL);
        addDays("2024-02-01", "2024-02-02");
        assertSync("built [02-01, 02-02) new", "merged [01-25, 02-01) policy");
        assertSync();
        assertThat(segments()).containsExactly("[01-25, 02-01) FRESH", "[02-01, 02-02) FRESH");
        // The channels include NULL and '', and the NULL one has only NULL amounts.
        assertThat(project.assertQuery(Route.CUBE, BY_CHANNEL).rows()).hasSize(3);
        project.assertQuery(Route.CUBE, between("2024-01-26", "2024-01-29"));
    }

    @Test
    void aBackfillReadsOneDayOfAMergedMonth() {
        addDays("2024-01-24", "2024-01-26");
        addDays("2024-01-27", "2024-02-02");
        assertSync("built [01-24, 01-26) new", "built [01-27, 02-02) new");
        addLateRows("2024-01-28");
        writeDay("2024-01-28", "* REPLACE (amount + 1 AS amount)");
        project.assertQuery(Route.MIXED, BY_CHANNEL);
        List<String> read = new ArrayList<>();
        Progress reads = step -> read.add(step.phase() == Progress.Phase.READING ? step.subject() : "");
        assertThat(assertUpdate(options -> galena().sync(options.withProgress(reads)), "built [01-28, 01-29) changed")
                        .sourceRowsRead())
                .isEqualTo(8);
        assertThat(String.join("", read)).isEqualTo("[2024-01-28, 2024-01-29)");
        project.assertQuery(Route.CUBE, BY_CHANNEL);

        addDays("2024-01-26", "2024-01-27");
        assertSync("built [01-26, 01-27) new");
        assertUpdate(
                options -> galena().drop("sales", "2024-01-27", "2024-01-28", options),
                "dropped [01-27, 01-28) requested");
        assertThat(segments()).containsExactly("[01-24, 01-27) FRESH", "[01-28, 02-01) FRESH", "[02-01, 02-02) FRESH");
        project.assertQuery(Route.MIXED, BY_DAY);
        assertSync("built [01-27, 01-28) new", "merged [01-24, 02-01) policy");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aMergeByHandHidesNoGapAndMayCrossTheNewYear() {
        addDays("2024-12-30", "2025-01-03");
        galena().build("sales", "2024-12-30", "2024-12-31", DEFAULTS).requireSuccess();
        galena().build("sales", "2025-01-01", "2025-01-03", DEFAULTS).requireSuccess();
        Function<UpdateOptions, UpdateReport> merge =
                options -> galena().merge("sales", "2024-12-30", "2025-01-03", options);
        assertFails(() -> merge.apply(DEFAULTS), ErrorCode.CONFLICT, "2024-12-31", "not built");
        galena().build("sales", "2024-12-31", "2025-01-01", DEFAULTS).requireSuccess();
        assertThat(assertUpdate(merge, "merged [12-30, 2025-01-03) requested").sourceRowsRead())
                .isZero();
        assertUpdate(merge);
        assertSync();
        project.assertQuery(Route.CUBE, "SELECT date_trunc('month', dt), " + MEASURES + " FROM orders GROUP BY ALL");
    }

    @Test
    void hoursMergeIntoDays() {
        project.model(MODEL.replace("o.dt}", "o.ts, grain: hour}"));
        addDays("2024-01-01", "2024-01-03");
        assertThat(galena().sync().requireSuccess().sourceRowsRead()).isEqualTo(8);
        assertThat(segments()).hasSize(5).startsWith("[01-01T00:00:00, 01-02T00:00:00) FRESH");
        project.assertQuery(Route.CUBE, "SELECT date_trunc('hour', ts), " + MEASURES + " FROM orders GROUP BY ALL");
    }

    @Test
    void threeYearsAreBuiltStraightIntoFewerThanFiftySegments() {
        project.model(MODEL.replace("dimensions: [o.channel]", "dimensions: []").replaceAll(", least.*}", "}"))
                .write("orders/all.parquet", orders("2021-01-01", "2024-01-01"))
                .view("orders", "FROM '@/orders/all.parquet'");
        assertThat(assertSync("built [2021-01-01, 01-01) new").sourceRowsRead()).isEqualTo(4 * 1095);
        // 35 months, and December's 4 weeks and last 7 days.
        assertThat(segments()).hasSize(46);
        assertSync();
        project.assertQuery(Route.CUBE, "SELECT year(dt), count(*), sum(amount) FROM orders GROUP BY ALL");
    }
}
