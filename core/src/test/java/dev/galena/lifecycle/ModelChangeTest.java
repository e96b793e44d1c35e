package dev.galena.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.query.Route;
import dev.galena.segment.Progress;
import dev.galena.sql.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ModelChangeTest extends LifecycleTestBase {
    private static final String WIDER =
            MODEL.replace("[o.channel]", "[o.customer, o.channel]").replace("{gmv:", "{ids: sum(o.id), gmv:");
    private static final String BY_CUSTOMER = "SELECT customer, sum(id) FROM orders GROUP BY ALL";
    private static final String MONTHLY = MODEL.replace("o.dt}", "o.dt, grain: month}");

    @Test
    void theCubeAnswersWhileAnAdditionIsFilledInNewestFirst() {
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        project.model(WIDER);
        project.assertQuery(Route.CUBE, BY_CHANNEL);
        addDays("2024-01-03", "2024-01-04");
        List<String> committed = new ArrayList<>();
        Progress asking = step -> {
            if (step.phase() == Progress.Phase.COMMITTED) {
                committed.add(step.subject().replace("2024-", ""));
                project.assertQuery(Route.CUBE, BY_CHANNEL);
                project.assertQuery(step.done() < step.total() ? Route.MIXED : Route.CUBE, BY_CUSTOMER);
            }
        };
        assertThat(lines(galena().sync(DEFAULTS.withProgress(asking)).requireSuccess()))
                .containsExactly("built [01-01, 01-03) model", "built [01-03, 01-04) new");
        assertThat(committed).containsExactly("[01-03, 01-04)", "[01-02, 01-03)", "[01-01, 01-02)");
    }

    @Test
    void renamingOrRemovingReadsNoSource() {
        project.model(WIDER);
        addDays("2024-01-01", "2024-01-02");
        galena().sync().requireSuccess();
        project.model(WIDER.replace("o.customer, o.channel", "o.channel AS way, o.customer")
                .replace("gmv", "revenue")
                .replace("o.", "f.")
                .replace("orders o", "orders f"));
        assertSync();
        project.model(MODEL);
        assertSync("reshaped [01-01, 01-02) model");
        project.assertQuery(Route.CUBE, BY_CHANNEL);
    }

    @Test
    void sealedDaysKeepWhatTheyHaveAndGainNothing() {
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        addDays("2024-01-08", "2024-01-09");
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-02");

        project.model(WIDER.replace(", o.channel]", "]").replace(", buyers: count(DISTINCT o.buyer)", ""));
        assertSync("built [01-02, 01-03) model", "built [01-08, 01-09) new", "merged [01-01, 01-08) policy");
        recorded.accept("SELECT count(*), sum(amount) FROM orders");
        assertFails(() -> galena().query(BY_CUSTOMER), ErrorCode.SEALED, "2024-01-01");

        project.model(MODEL);
        assertSync("built [01-02, 01-03) model", "built [01-08, 01-09) model");
        recorded.accept(BY_CHANNEL);
    }

    @Test
    void vanishedDaysKeepWhatLeavesTheModel() {
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-02");
        project.model(MODEL.replace("[o.channel]", "[]"));
        assertThat(lines(galena().sync())).containsExactly("reshaped [01-02, 01-03) model");
        project.model(MODEL);
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        assertSync("built [01-02, 01-03) model");
        recorded.accept(BY_CHANNEL);
    }

    @Test
    void aTypeMayWidenOverSealedDays() {
        project.model(MODEL.replace("count(DISTINCT o.buyer)", "count(DISTINCT o.buyer), ids: count(DISTINCT o.id)")
                .replace("[o.channel]", "[o.channel, o.customer]"));
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        writeDay(
                "2024-01-08",
                "* REPLACE (id + 5000000000 AS id, customer::BIGINT AS customer, (amount + 0.25)::DECIMAL(18, 2) AS amount)");
        Consumer<String> recorded = recordOrders();
        deleteDays("2024-01-01", "2024-01-02");
        assertSync("built [01-02, 01-03) types", "built [01-08, 01-09) new", "merged [01-01, 01-08) policy");
        assertSync();
        recorded.accept(BY_CHANNEL);
        recorded.accept("SELECT customer, count(DISTINCT id) FROM orders GROUP BY ALL");
    }

    @Test
    void newTimeSettingsBuildAllAnewUnlessSomethingWouldBeLost() {
        addDays("2024-01-01", "2024-01-03");
        galena().sync().requireSuccess();
        galena().seal("sales", "2024-01-02", DEFAULTS).requireSuccess();
        project.model(MONTHLY);
        assertFails(() -> galena().sync(), ErrorCode.SEALED, "time settings", "unseal");
        assertFails(() -> galena().query(BY_DAY), ErrorCode.SEALED, "time settings");
        galena().unseal("sales", "2024-01-01", "2024-01-02", DEFAULTS).requireSuccess();

        deleteDays("2024-01-01", "2024-01-02");
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_VANISHED, "dt=2024-01-01/part.parquet is gone");
        addDays("2024-01-01", "2024-01-02");
        assertThat(segments()).containsExactly("[01-01, 01-02) STALE", "[01-02, 01-03) STALE");
        assertSync("built [01-01, 02-01) new", "removed [01-01, 01-03) model");
        project.assertQuery(Route.CUBE, BY_DAY);
    }

    @Test
    void newTimeSettingsKeepDaysThatHaveLeftARollingFile() {
        project.write("orders/recent.parquet", orders("2024-01-01", "2024-01-03"))
                .view("orders", "FROM '@/orders/*.parquet'");
        galena().sync().requireSuccess();
        project.write("orders/recent.parquet", orders("2024-01-02", "2024-01-03"))
                .model(MONTHLY);
        assertFails(() -> galena().sync(), ErrorCode.SOURCE_VANISHED, "recent.parquet has lost rows");
        assertUpdate(
                options -> galena().sync(options.withAllowDeletes(true)),
                "built [01-01, 02-01) new",
                "removed [01-01, 01-03) model");
        project.assertQuery(Route.CUBE, BY_DAY);
    }
}
