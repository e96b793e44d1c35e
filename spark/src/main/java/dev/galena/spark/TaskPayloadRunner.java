package dev.galena.spark;

import dev.galena.cluster.CancellableWait;
import dev.galena.cluster.TaskPayload;
import dev.galena.cluster.TaskResult;
import dev.galena.engine.Cancellation;
import dev.galena.storage.LocalFiles;
import dev.galena.storage.RemoteFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/**
 * What an executor does with a parcel.
 *
 * @param threads those that DuckDB may use; 0 for all of the machine's
 */
record TaskPayloadRunner<T>(Broadcast<SerializableConfiguration> hadoop, int threads)
        implements org.apache.spark.api.java.function.Function<TaskPayload<T>, TaskResult<T>> {
    /** DuckDB plans on the calling thread's stack. */
    private static final long STACK_BYTES = 8 << 20;

    private static final long POLL_MILLISECONDS = 100;

    @Override
    public TaskResult<T> call(TaskPayload<T> taskPayload) throws IOException, InterruptedException {
        TaskContext task = TaskContext.get();
        Path folder = Files.createTempDirectory(
                Path.of(org.apache.spark.util.Utils.getLocalDir(
                        org.apache.spark.SparkEnv.get().conf())),
                "galena-");
        RemoteFileSystem fileSystem = new HadoopFileSystem(hadoop.value().value());
        Cancellation cancellation = new Cancellation();
        FutureTask<TaskResult<T>> work = new FutureTask<>(() -> {
            try {
                return taskPayload.open(
                        fileSystem,
                        folder,
                        threads == 0 ? Runtime.getRuntime().availableProcessors() : threads,
                        cancellation);
            } finally {
                LocalFiles.deleteTree(folder);
            }
        });
        // An interrupt does not reach native code, so this thread stays free to pass it on.
        Thread worker = new Thread(null, work, "galena-task-" + task.taskAttemptId(), STACK_BYTES);
        worker.start();
        try {
            return CancellableWait.until(work, task::killTaskIfInterrupted);
        } finally {
            boolean interrupted = Thread.interrupted();
            while (!work.isDone()) {
                cancellation.cancel();
                worker.join(POLL_MILLISECONDS);
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
