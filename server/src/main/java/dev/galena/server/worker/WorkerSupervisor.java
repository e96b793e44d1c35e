package dev.galena.server.worker;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Cancellation;
import dev.galena.query.execute.QueryExecutor;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Runs calls in a worker process, and survives its death. Thread-safe.
 *
 * <p>All calls share one worker. When it dies, nobody knows which of them was at fault. So each runs again, alone, in a
 * second worker, while new calls go on in a new shared one. Only a call that kills a new worker by itself fails. Statements
 * of its shape then stay out of the shared worker, until one of them succeeds.
 */
public final class WorkerSupervisor implements AutoCloseable {
    private static final Duration SHAPES_KEPT = Duration.ofHours(1);
    /** For so long the very same call gets the same error without being run. */
    private static final Duration ERRORS_KEPT = Duration.ofMinutes(1);

    private static final Duration ISOLATED_WORKER_KEPT = Duration.ofSeconds(10);
    private static final int CHARACTERS_KEPT = 10_000_000;
    /** Puts a repeated offender behind the calls that are merely suspected. */
    private static final Duration OFFENDER_COST = Duration.ofMinutes(2);
    /** For the JVM itself, thread stacks, and the DuckDBs that bind statements. */
    private static final long OVERHEAD_BYTES = 512L << 20;

    private final WorkerHost host;
    private final WorkerSlot shared;
    private final WorkerSlot isolated;
    private final IsolationQueue queue;
    /** Offenders do not queue up, since each that waits takes one of the server's places for queries. */
    private final Semaphore offenderTurn = new Semaphore(1);

    private final Cache<String, Boolean> offendingShapes = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(SHAPES_KEPT)
            .maximumWeight(CHARACTERS_KEPT)
            .<String, Boolean>weigher((shape, known) -> shape.length())
            .build();
    private final Cache<Offence, WorkerFailure> errors = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(ERRORS_KEPT)
            .maximumSize(20)
            .build();

    private record Offence(WorkerCall<?> call, long model) {}

    /** Times a call while a worker has it. Each attempt starts at zero, so that none is charged for another's crash. */
    public interface Timer {
        void startTiming();

        void stopTiming();
    }

    /**
     * Starts nothing yet.
     *
     * @param memoryLimit the most bytes of a worker's resident memory; by default what the model and the heap may use, with a margin
     * @param spillLimit the most bytes that a worker spills, and that answers hold on disk
     */
    public WorkerSupervisor(WorkerHost host, OptionalLong memoryLimit, SpillLimit spillLimit, Consumer<String> log) {
        this.host = host;
        Path spill = host.model().warehouse().resolve("spill");
        WorkerProcess.Settings settings = new WorkerProcess.Settings(
                host,
                () -> memoryLimit.orElseGet(() ->
                        host.model().memory() / 4 * 5 + Runtime.getRuntime().maxMemory() + OVERHEAD_BYTES),
                new RowBuffer.Disk(spill, spillLimit, new AtomicLong()),
                new RowBuffer.Heap(Runtime.getRuntime().maxMemory() / 2, new AtomicLong()),
                call -> offendingShapes.put(QueryExecutor.shapeOf(call.sql()), true),
                log);
        shared = new WorkerSlot(settings);
        isolated = new WorkerSlot(settings);
        queue = new IsolationQueue(ISOLATED_WORKER_KEPT, isolated::empty);
    }

    /** Starts the shared worker before a call needs it, and waits for it. */
    public void start() {
        shared.get().awaitStart(new Cancellation());
    }

    public <R> WorkerReply<R> call(WorkerCall<R> call, Cancellation cancellation, Timer timer) {
        if (offendingShapes.estimatedSize() > 0
                && offendingShapes.getIfPresent(QueryExecutor.shapeOf(call.sql())) != null) {
            return callOffender(call, cancellation, timer);
        }
        WorkerProcess worker = shared.get();
        worker.awaitStart(cancellation);
        long startedAt = System.nanoTime();
        try {
            return attempt(worker, call, cancellation, timer);
        } catch (WorkerStoppedException stopped) {
            return callAlone(call, Duration.ofNanos(System.nanoTime() - startedAt), cancellation, timer);
        }
    }

    private <R> WorkerReply<R> callOffender(WorkerCall<R> call, Cancellation cancellation, Timer timer) {
        repeatError(call);
        if (!offenderTurn.tryAcquire()) {
            throw new GalenaException(
                    ErrorCode.BUSY,
                    "A statement like this one has stopped the query worker, so such statements run one at a time. Try again.");
        }
        try {
            WorkerReply<R> reply = callAlone(call, OFFENDER_COST, cancellation, timer);
            // Describing a statement says nothing of running it.
            if (call instanceof WorkerCalls.Execute) {
                offendingShapes.invalidate(QueryExecutor.shapeOf(call.sql()));
            }
            return reply;
        } finally {
            offenderTurn.release();
        }
    }

    private <R> WorkerReply<R> callAlone(WorkerCall<R> call, Duration cost, Cancellation cancellation, Timer timer) {
        queue.enter(cost, cancellation);
        try {
            repeatError(call);
            while (true) {
                WorkerProcess worker = isolated.get();
                worker.awaitStart(cancellation);
                // Earlier calls may have left a used worker damaged, or near its limit.
                boolean conclusive = worker.isUnused();
                try {
                    return attempt(worker, call, cancellation, timer);
                } catch (WorkerStoppedException stopped) {
                    if (conclusive) {
                        throw blame(call, stopped);
                    }
                }
            }
        } finally {
            queue.leave();
        }
    }

    private static <R> WorkerReply<R> attempt(
            WorkerProcess worker, WorkerCall<R> call, Cancellation cancellation, Timer timer)
            throws WorkerStoppedException {
        cancellation.check();
        timer.startTiming();
        try {
            return worker.call(call, cancellation);
        } catch (WorkerStoppedException stopped) {
            cancellation.check();
            throw stopped;
        } finally {
            timer.stopTiming();
        }
    }

    private GalenaException blame(WorkerCall<?> call, WorkerStoppedException stopped) {
        WorkerFailure failure = new WorkerFailure(
                ErrorCode.LIMIT_EXCEEDED,
                ("The query worker " + stopped.getMessage() + " while it ran only this statement. " + stopped.advice())
                        .strip());
        offendingShapes.put(QueryExecutor.shapeOf(call.sql()), true);
        errors.put(new Offence(call, host.modelText().number()), failure);
        return failure.toException();
    }

    private void repeatError(WorkerCall<?> call) {
        WorkerFailure failure =
                errors.getIfPresent(new Offence(call, host.modelText().number()));
        if (failure != null) {
            throw failure.toException();
        }
    }

    @Override
    public void close() {
        shared.close();
        isolated.close();
    }
}
