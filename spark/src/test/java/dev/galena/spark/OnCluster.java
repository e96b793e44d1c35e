package dev.galena.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share one {@link Cluster}, which the first of them starts. */
@Tag("cluster")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@ExtendWith(OnCluster.Starter.class)
abstract class OnCluster {
    static Cluster cluster;

    @TempDir
    Path folder;

    Project project;

    static final class Starter implements BeforeAllCallback {
        @Override
        public void beforeAll(ExtensionContext context) throws IOException {
            if (cluster == null) {
                cluster = new Cluster();
                context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).put(Cluster.class, cluster);
                cluster.start();
            }
        }
    }

    @AfterEach
    void close() {
        project.close();
    }

    /**
     * The shop, with its orders and its segments on HDFS. Its other tables stay on this machine, as do the oracle's
     * files.
     */
    void shopOnHdfs(String root, String engine, String limits) throws IOException {
        cluster.putInHdfs(project.path("orders"), root + "/orders");
        String settings =
                cluster.settings() + "remote: {segments: '" + cluster.uri(root + "/galena") + "'" + limits + "}\n";
        project.model(
                Shops.model(settings, engine).replace("path: orders", "path: '" + cluster.uri(root + "/orders") + "'"));
    }

    /** The files that this machine has fetched, by their own names. */
    List<String> cached() {
        return LocalFiles.children(project.path("warehouse/cache/remote")).stream()
                .map(file -> file.getFileName().toString().replaceFirst("\\w+-\\w+-", ""))
                .toList();
    }

    static void assertFails(ErrorCode code, Runnable work, String... words) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        GalenaException.class,
                        fault -> assertThat(fault.code()).as(fault.getMessage()).isEqualTo(code))
                .hasMessageContainingAll(words);
    }
}
