package dev.galena.cluster;

import dev.galena.storage.RemoteFileSystem;
import java.util.List;

/** What the Spark JVM offers to a {@link SparkRequest}. The {@code spark} module implements it. */
public interface ClusterBackend {
    RemoteFileSystem fileSystem();

    Metastore metastore();

    /**
     * Runs each payload as one Spark task, which may be attempted several times. Returns the results in the same order.
     */
    <T> List<TaskResult<T>> run(List<TaskPayload<T>> payloads);

    /** Stops the Spark application, unless another request is using it. */
    void stopApplication();
}
