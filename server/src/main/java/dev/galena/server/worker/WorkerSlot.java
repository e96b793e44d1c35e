package dev.galena.server.worker;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Optional;

/** Holds one worker at a time, and starts the next when one is needed. Thread-safe. */
final class WorkerSlot implements AutoCloseable {
    private final WorkerProcess.Settings settings;
    private final boolean preloads;
    private Optional<WorkerProcess> worker = Optional.empty();
    private boolean closed;

    /** @param preloads whether its workers load cuboids before queries ask for them */
    WorkerSlot(WorkerProcess.Settings settings, boolean preloads) {
        this.preloads = preloads;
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
            worker = Optional.of(new WorkerProcess(settings, preloads));
        }
        return worker.get();
    }

    synchronized boolean isRunning() {
        return worker.filter(WorkerProcess::isAlive).isPresent();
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
