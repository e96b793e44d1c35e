package dev.galena.server.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.cluster.CancellableWait;
import dev.galena.cluster.SparkClientProxy;
import dev.galena.engine.Cancellation;
import dev.galena.query.QueryRequest;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.BufferedReader;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The server's handle on one worker process. It kills the worker if that exceeds its memory limit or ignores a
 * cancellation. Thread-safe.
 */
final class WorkerProcess implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
    private static final Duration TIME_TO_CANCEL = Duration.ofSeconds(3);
    private static final Duration TIME_TO_EXIT = Duration.ofSeconds(3);
    /** A cancellation is sent repeatedly, since it may reach the worker before its call does. */
    private static final int POLLS_BETWEEN_CANCELLATIONS = 10;

    private final Settings settings;
    private final Path folder;
    private final SparkClientProxy spark;
    private final Process process;
    private final Thread monitor;
    private final Deque<WorkerConnection> idle = new ConcurrentLinkedDeque<>();
    private final Map<Long, ActiveCall> active = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private volatile Optional<WorkerStoppedException> killReason = Optional.empty();
    private volatile String lastOutput = "";
    private volatile boolean closing;

    /**
     * What all workers of a server have in common.
     *
     * @param memoryLimit in bytes; it follows the model
     * @param onStuck is called with a call that ignored its cancellation
     */
    record Settings(
            WorkerHost host,
            LongSupplier memoryLimit,
            RowBuffer.Disk disk,
            RowBuffer.Heap heap,
            Consumer<WorkerCall<?>> onStuck,
            Consumer<String> log) {}

    /** A call under way. Only the monitor uses the fields that change. */
    private static final class ActiveCall {
        final WorkerCall<?> call;
        final Cancellation cancellation;
        long cancelledAt;
        int pollsSinceCancelled;

        ActiveCall(WorkerCall<?> call, Cancellation cancellation) {
            this.call = call;
            this.cancellation = cancellation;
        }
    }

    /** Starts a worker, and does not wait for it. */
    WorkerProcess(Settings settings, boolean preloads) {
        this.settings = settings;
        try {
            // Only its owner can open a temporary folder, and so reach the socket in it.
            folder = Files.createTempDirectory("galena-");
        } catch (IOException fault) {
            throw unusableTempFolder(fault);
        }
        try {
            spark = SparkClientProxy.listen(folder.resolve(WorkerMain.SPARK_SOCKET), settings.host()::model);
        } catch (IOException fault) {
            LocalFiles.deleteTree(folder);
            throw unusableTempFolder(fault);
        }
        try {
            process = WorkerCommandLine.build(folder, settings.disk().limit().bytes(), preloads)
                    .start();
        } catch (IOException fault) {
            spark.close();
            LocalFiles.deleteTree(folder);
            throw cannotStart(fault + ".");
        }
        monitor = daemon("galena-worker-monitor", this::monitor);
        monitor.start();
        daemon("galena-worker-output", this::copyOutput).start();
    }

    private static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }

    private GalenaException unusableTempFolder(IOException fault) {
        return cannotStart("It needs a temporary folder with a short path (" + fault
                + "). Choose another with GALENA_OPTS=-Djava.io.tmpdir=FOLDER.");
    }

    private GalenaException cannotStart(String why) {
        String message = "The query worker cannot start. " + why;
        settings.log().accept(message);
        return new GalenaException(ErrorCode.BUSY, message);
    }

    boolean isAlive() {
        return killReason.isEmpty() && process.isAlive();
    }

    /** Whether it has had no call other than its warm-up. */
    boolean isUnused() {
        return ids.get() <= 1;
    }

    void awaitStart(Cancellation cancellation) {
        CancellableWait.until(started, cancellation::check);
    }

    <R> WorkerReply<R> call(WorkerCall<R> call, Cancellation cancellation) throws WorkerStoppedException {
        long id = ids.incrementAndGet();
        RowBuffer rows = new RowBuffer(settings.disk(), settings.heap());
        active.put(id, new ActiveCall(call, cancellation));
        try {
            return new WorkerReply<>(exchange(id, call, rows), rows);
        } catch (ClosedByInterruptException interrupted) {
            rows.close();
            throw new GalenaException(ErrorCode.CANCELLED, "Interrupted.", interrupted);
        } catch (IOException broken) {
            rows.close();
            throw awaitDeath("broke its connection (" + broken + ")");
        } catch (RuntimeException | Error fault) {
            rows.close();
            throw fault;
        } finally {
            active.remove(id);
        }
    }

    private <R> R exchange(long id, WorkerCall<R> call, RowBuffer rows) throws IOException {
        WorkerConnection connection = idle.pollFirst();
        if (connection == null) {
            connection = new WorkerConnection(
                    SocketChannel.open(UnixDomainSocketAddress.of(folder.resolve(WorkerMain.SOCKET))));
        }
        boolean reusable = false;
        try {
            connection.sendCall(id, call, settings.host());
            WorkerConnection.Kind kind = connection.next();
            while (kind == WorkerConnection.Kind.ROWS) {
                rows.add(connection.readBytes());
                kind = connection.next();
            }
            if (kind == WorkerConnection.Kind.FAILURE) {
                WorkerFailure failure = connection.read(WorkerFailure.class);
                reusable = true;
                throw failure.toException();
            }
            R result = connection.read(call.resultType());
            reusable = true;
            return result;
        } finally {
            if (reusable) {
                idle.addFirst(connection);
            } else {
                connection.close();
            }
            if (!isAlive()) {
                closeIdleConnections();
            }
        }
    }

    /** Waits for the worker to exit, and kills it if it does not. An unreachable worker is of no use. */
    private WorkerStoppedException awaitDeath(String otherwise) {
        if (!hasExitedWithin(TIME_TO_EXIT)) {
            kill(new WorkerStoppedException(otherwise, ""));
        }
        // Waits for the monitor, so that the exit is logged before any client gets an error.
        awaitEnd();
        return stopReason();
    }

    private WorkerStoppedException stopReason() {
        return killReason.orElseGet(() -> process.exitValue() == WorkerCommandLine.OUT_OF_HEAP
                ? new WorkerStoppedException(
                        "ran out of Java heap", "Select less, or give Java more, as with GALENA_OPTS=-Xmx4g.")
                : new WorkerStoppedException(
                        "crashed with exit status " + process.exitValue(),
                        "Look in the statement for values that are very large or deeply nested."));
    }

    private synchronized void kill(WorkerStoppedException why) {
        killReason = killReason.or(() -> Optional.of(why));
        process.toHandle().destroyForcibly();
    }

    private boolean hasExitedWithin(Duration time) {
        try {
            return process.waitFor(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void copyOutput() {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.equals(WorkerMain.READY)) {
                    daemon("galena-worker-start", this::warmUp).start();
                } else {
                    lastOutput = line.startsWith("\t") ? lastOutput : line;
                    settings.log().accept("Query worker: " + line.replace("\t", "    "));
                }
            }
        } catch (IOException closed) {
            // The monitor reports the worker's end.
        }
    }

    /** Makes the worker open the project, so that no user's statement is charged with that time or memory. */
    private void warmUp() {
        try {
            call(new WorkerCalls.Execute(WorkerCalls.Request.of(QueryRequest.of("SELECT 1")), 1), new Cancellation())
                    .rows()
                    .close();
        } catch (GalenaException fault) {
            // If the project cannot be opened, each later statement fails with the same error.
        } catch (WorkerStoppedException stopped) {
            return;
        }
        checkMemory();
        if (isAlive()) {
            started.complete(true);
        }
    }

    private void monitor() {
        try {
            watchUntilExit();
        } catch (RuntimeException | OutOfMemoryError fault) {
            // Without its monitor it would have no limits.
            kill(new WorkerStoppedException("could not be watched (" + fault + ")", ""));
            hasExitedWithin(TIME_TO_EXIT);
        }
        try {
            report(stopReason());
        } finally {
            cleanUp();
        }
    }

    private void watchUntilExit() {
        long startedAt = System.nanoTime();
        long measuredAt = startedAt;
        while (!hasExitedWithin(POLL)) {
            long now = System.nanoTime();
            if (now - measuredAt >= ResidentMemory.interval().toNanos()) {
                measuredAt = now;
                checkMemory();
            }
            if (!started.isDone() && now - startedAt > START_TIMEOUT.toNanos()) {
                kill(new WorkerStoppedException("was not ready after " + START_TIMEOUT.toSeconds() + " s", ""));
            }
            active.forEach((id, call) -> forwardCancellation(id, call, now));
        }
    }

    private void checkMemory() {
        long limit = settings.memoryLimit().getAsLong();
        if (ResidentMemory.of(process.pid()) > limit) {
            kill(new WorkerStoppedException(
                    "passed its memory limit of " + (limit >> 20) + " MiB",
                    started.isDone() ? "Compute smaller values, or raise --worker-memory." : "Raise --worker-memory."));
        }
    }

    private void forwardCancellation(long id, ActiveCall call, long now) {
        if (!call.cancellation.isCancelled()) {
            return;
        }
        if (call.pollsSinceCancelled == 0) {
            call.cancelledAt = now;
        }
        if (now - call.cancelledAt > TIME_TO_CANCEL.toNanos()) {
            settings.onStuck().accept(call.call);
            kill(new WorkerStoppedException("was stopped to end a statement that could not be interrupted", ""));
        } else if (call.pollsSinceCancelled++ % POLLS_BETWEEN_CANCELLATIONS == 0) {
            try {
                new DataOutputStream(process.getOutputStream()).writeLong(id);
                process.getOutputStream().flush();
            } catch (IOException exited) {
                // The worker has exited, which ends the call too.
            }
        }
    }

    private void report(WorkerStoppedException why) {
        if (closing) {
            started.completeExceptionally(new GalenaException(ErrorCode.CANCELLED, "The server is shutting down."));
        } else if (started.isDone()) {
            settings.log()
                    .accept("The query worker " + why.getMessage() + ". Other statements run again in a new one.");
        } else {
            started.completeExceptionally(cannotStart(
                    ("It " + why.getMessage() + ". " + (killReason.isPresent() ? why.advice() : lastOutput)).strip()));
        }
    }

    private void closeIdleConnections() {
        for (WorkerConnection connection = idle.poll(); connection != null; connection = idle.poll()) {
            connection.close();
        }
    }

    private void cleanUp() {
        closeIdleConnections();
        spark.close();
        // Closes the pipes.
        process.destroy();
        try {
            LocalFiles.deleteTree(folder);
            settings.host().removeAbandonedSpills();
        } catch (GalenaException fault) {
            settings.log().accept("The query worker's files stay for now. " + fault.getMessage());
        }
    }

    /** Ends the worker, and waits until its files are gone. */
    @Override
    public void close() {
        closing = true;
        kill(new WorkerStoppedException("was closed", ""));
        awaitEnd();
    }

    void awaitEnd() {
        try {
            monitor.join();
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }
}
