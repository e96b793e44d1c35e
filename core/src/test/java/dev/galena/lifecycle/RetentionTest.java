package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.query.Route;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class RetentionTest extends LifecycleTestBase {
    private static final String DAILY = MODEL + "    merge: []\n";

    @Test
    void oldSegmentsExpireAndQueriesReachPastThem() {
        project.model(DAILY + "    retention: 3d\n");
        addDays("2024-01-01", "2024-01-05");
        assertSync("built [01-02, 01-05) new");
        addDays("2024-01-05", "2024-01-06");
        assertSync("built [01-05, 01-06) new", "expired [01-02, 01-03) retention");
        addLateRows("2024-01-02");
        assertSync();
        assertThat(galena().segments("sales").expired())
                .map(LifecycleTestBase::shortRange)
                .containsExactly("[01-01, 01-03)");

        galena().drop("sales", "2024-01-04", "2024-01-05", DEFAULTS).requireSuccess();
        addDays("2024-01-06", "2024-01-07");
        assertThat(project.assertQuery(Route.MIXED, BY_CHANNEL)
                        .plan()
                        .blocks()
                        .get(0)
                        .source())
                .map(read -> shortRange(read.range()) + " " + read.why())
                .containsExactly("[01-01, 01-03) expired", "[01-04, 01-05) unbuilt", "[01-06, 01-07) unbuilt");
    }

    @Test
    void aMergeDoesNotReachOverExpiredDays() {
        project.model(DAILY);
        addDays("2024-01-01", "2024-01-04");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        deleteDays("2024-01-02", "2024-01-03");
        addDays("2024-01-08", "2024-01-09");
        project.model(MODEL + "    retention: 6d\n");
        assertSync("built [01-08, 01-09) new", "expired [01-02, 01-03) retention");
        assertSync();
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void aRowInTheFutureExpiresNothing() {
        project.model(DAILY + "    retention: 3d\n    seal_after: 2d\n")
                .options(Galena.Options.DEFAULT.withClock(
                        Clock.fixed(Instant.parse("2024-06-01T00:00:00Z"), ZoneOffset.UTC)));
        addDays("2024-01-01", "2024-01-03");
        addDays("2042-01-01", "2042-01-02");
        assertSync("built [01-01, 01-03) new", "built [2042-01-01, 2042-01-02) new");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void sealedDataExpiresOnlyIfTheModelSaysSo() {
        project.model(DAILY + "    seal_after: 1d\n    retention: 2d\n");
        addDays("2024-01-01", "2024-01-03");
        assertSync("built [01-01, 01-03) new", "sealed [01-01, 01-02) policy");
        addDays("2024-01-03", "2024-01-04");
        Consumer<String> recorded = recordOrders();
        // The second goes before the sync that is due to seal it.
        deleteDays("2024-01-01", "2024-01-03");
        assertSync("built [01-03, 01-04) new", "sealed [01-02, 01-03) policy");
        recorded.accept(BY_DAY);

        project.model(DAILY + "    seal_after: 1d\n    retention: 2d\n    expire_sealed: true\n");
        assertSync("expired [01-01, 01-02) retention");
        project.assertQueryAs(Route.CUBE, BY_DAY, BY_DAY.replace("orders", "recorded WHERE dt > '2024-01-01'"));
    }

    @Test
    void expiredDaysStayOutThoughTheNewestGoes() {
        project.model(DAILY + "    retention: 2d\n");
        addDays("2024-01-01", "2024-01-04");
        assertSync("built [01-02, 01-04) new");
        addDays("2024-01-04", "2024-01-05");
        assertSync("built [01-04, 01-05) new", "expired [01-02, 01-03) retention");

        deleteDays("2024-01-03", "2024-01-05");
        assertUpdate(options -> galena().sync(options.withAllowDeletes(true)), "removed [01-03, 01-05) vanished");
        project.model(DAILY + "    retention: 2d\n");
        assertSync();
        assertThat(galena().segments("sales").expired())
                .map(LifecycleTestBase::shortRange)
                .containsExactly("[01-01, 01-03)");
        project.assertQuery(Route.SOURCE, BY_DAY);

        project.model(DAILY + "    retention: 3d\n");
        assertSync("built [01-01, 01-03) new");
        project.assertQuery(Route.CUBE, BY_DAY);
    }
}
