package dev.galena.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.engine.Cancellation;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.Shop;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

@org.junit.jupiter.api.Order(Integer.MAX_VALUE)
class StoppedBuildIT extends OnCluster {
    @Test
    void commitsNothingInPartWhenCancelledOrKilled() throws IOException {
        project = Shop.create(folder, 1);
        Shops.addFiles(project, "2024-01-01", 3);
        shopOnHdfs("/stopped", "spark", "");

        Cancellation cancellation = new Cancellation();
        assertFails(
                ErrorCode.CANCELLED,
                () -> project.galena().sync(whenTasksRun(cancellation::cancel).withCancellation(cancellation)),
                "Cancelled");
        Cluster.await(
                "the application's executors to end", () -> cluster.executors().isEmpty());
        assertThat(project.galena().history("sales")).isEmpty();

        UpdateReport killed =
                project.galena().sync(whenTasksRun(() -> cluster.driver().destroyForcibly()));
        assertThat(killed.failures()).first().satisfies(failure -> {
            assertThat(failure.code()).isEqualTo(ErrorCode.CLUSTER);
            assertThat(failure.message()).contains("driver has stopped", "Spark's log is");
        });
        assertThat(project.galena().history("sales")).isEmpty();
        project.assertQuery(Route.SOURCE, Shops.DAILY);

        project.sync();
        assertThat(Shops.commits(project))
                .hasSize(1)
                .allSatisfy((period, times) -> assertThat(times).isOne());
        Shops.assertServed(project);
    }

    /** Runs an action once, while the day's four splits are being built. */
    private static UpdateOptions whenTasksRun(Runnable action) {
        AtomicBoolean done = new AtomicBoolean();
        return UpdateOptions.defaults().withProgress(step -> {
            if (step.subject().matches("Spark app-.*: [0-3] of 4 tasks done.*") && !done.getAndSet(true)) {
                action.run();
            }
        });
    }
}
