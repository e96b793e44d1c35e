package dev.galena.cluster;

import dev.galena.storage.RemoteStorage;
import java.io.Serializable;
import java.util.List;

/** What the Spark JVM does for one request. */
public interface ClusterBackend {
    RemoteStorage storage();

    Metastore metastore();

    /** Opens each parcel in a task of its own, perhaps several times, and gives one outcome of each. */
    <T> List<TaskResult<T>> run(List<TaskPayload<T>> parcels);

    /** Stops the Spark application, unless another request uses it. */
    void stopApplication();

    /** What is asked of the Spark JVM. It runs there, and is serialized, as is its answer. */
    @FunctionalInterface
    interface Request<T> extends Serializable {
        T answer(ClusterBackend backend);
    }

    /** A request without an answer. */
    @FunctionalInterface
    interface Order extends Serializable {
        void carryOut(ClusterBackend backend);

        default Request<Boolean> asRequest() {
            return backend -> {
                carryOut(backend);
                return true;
            };
        }
    }
}
