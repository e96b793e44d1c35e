package dev.galena.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.engine.Cancellation;
import dev.galena.model.HiveTableName;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkClientProxyTest {
    @TempDir
    Path folder;

    @Test
    void answersProgressAndErrorsComeBack() throws IOException {
        Path socket = folder.resolve("proxy");
        List<String> statuses = new ArrayList<>();
        SparkClientProxy proxy = new SparkClientProxy(socket, (request, progress, whileWaiting) -> {
            progress.accept("Spark is starting");
            if (request instanceof SparkRequest.ListTable) {
                throw new GalenaException(ErrorCode.SOURCE_MISSING, "No such table.");
            }
            return "x".repeat(1_000_000);
        });
        try (proxy) {
            String answer =
                    SparkClientProxy.call(socket, new SparkRequest.Checksum("hdfs://a/b"), statuses::add, () -> {});
            assertThat(answer).hasSize(1_000_000);
            assertThat(statuses).containsExactly("Spark is starting");
            SparkRequest<Metastore.Listing> failing = new SparkRequest.ListTable(new HiveTableName("ods", "missing"));
            assertThatThrownBy(() -> SparkClientProxy.call(socket, failing, statuses::add, () -> {}))
                    .isInstanceOfSatisfying(
                            GalenaException.class,
                            fault -> assertThat(fault.code()).isEqualTo(ErrorCode.SOURCE_MISSING))
                    .hasMessage("No such table.");
        }
    }

    @Test
    void aCancelledRequestHasStoppedWhenItsCallEnds() throws IOException {
        Path socket = folder.resolve("proxy");
        Cancellation cancellation = new Cancellation();
        AtomicBoolean stopped = new AtomicBoolean();
        SparkClientProxy proxy = new SparkClientProxy(socket, (request, progress, whileWaiting) -> {
            progress.accept("Running");
            try {
                return CancellableWait.until(new CompletableFuture<>(), whileWaiting);
            } finally {
                stopped.set(true);
            }
        });
        try (proxy) {
            assertThatThrownBy(() -> SparkClientProxy.call(
                            socket,
                            new SparkRequest.StopApplication(),
                            progress -> cancellation.cancel(),
                            cancellation::check))
                    .hasMessage("Cancelled.");
            assertThat(stopped).isTrue();
        }
    }
}
