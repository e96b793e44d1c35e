package dev.galena.server.worker;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Optional;

/** Holds one worker at a time, and starts the next when one is needed. Thread-safe. */
final class WorkerSlot implements AutoCloseable {
    private final WorkerProcess.Settings settings;
    private Optional<WorkerProcess> worker = Optional.empty();
    private boolean closed;

    WorkerSlot(WorkerProcess.Settings settings) {
        this.settings = settings;
    }

    /** A worker that is alive, and perhaps still starting. */
    synchronized WorkerProcess get() {
        if (closed) {
            throw new GalenaException(ErrorCode.CANCELLED, "The server is shutting down.");
        }
        if (worker.isEmpty() || !worker.get().isAlive()) {
            // Waits until the old worker has exited, so that its memory and files are free.
            worker.ifPresent(WorkerProcess::awaitEnd);
            settings.host().requireSameWarehouse();
            worker = Optional.of(new WorkerProcess(settings));
        }
        return worker.get();
    }

    /** Ends the worker, if there is one. */
    synchronized void stopWorker() {
        worker.ifPresent(WorkerProcess::close);
        worker = Optional.empty();
    }

    @Override
    public synchronized void close() {
        closed = true;
        stopWorker();
    }
}
