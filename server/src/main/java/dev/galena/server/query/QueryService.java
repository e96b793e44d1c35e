package dev.galena.server.query;

import dev.galena.engine.Cancellation;
import dev.galena.query.Answer;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.Queryable;
import dev.galena.query.execute.QueryExecutor;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.project.ServerLog;
import dev.galena.server.project.ServerThreads;
import dev.galena.server.worker.WorkerCall;
import dev.galena.server.worker.WorkerCalls;
import dev.galena.server.worker.WorkerReply;
import dev.galena.server.worker.WorkerSupervisor;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Runs the SQL of all doors in the worker, within the limits. Thread-safe. */
public final class QueryService implements AutoCloseable {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);
    private static final Duration WAIT_FOR_TURN = Duration.ofSeconds(1);

    private final ReloadingProject project;
    private final ServerLimits limits;
    private final Semaphore turns;
    private final QueryThrottle share;
    private final Set<Run> computing = ConcurrentHashMap.newKeySet();
    private final QueryMetrics meters;
    private final ExecutorService watchdog;
    private final WorkerSupervisor worker;

    public QueryService(
            ReloadingProject project, ServerLimits limits, QueryThrottle share, MeterRegistry registry, ServerLog log) {
        this.share = share;
        this.project = project;
        this.limits = limits;
        turns = new Semaphore(limits.queries());
        meters = new QueryMetrics(registry, computing);
        worker = new WorkerSupervisor(project, limits.workerMemory(), limits.spillIn(project.model()), log::say);
        watchdog = ServerThreads.repeat("queries", WATCH_INTERVAL, log, () -> computing.forEach(Run::watch));
    }

    /** Starts the worker before the first statement needs it. If that fails, the log says why, and each statement tries again. */
    public void startWorker() {
        try {
            worker.start();
        } catch (GalenaException logged) {
            // Jobs and the console work without it.
        }
    }

    /**
     * Answers a statement. Close the answer.
     *
     * @param clientLeft asked on another thread, a few times a second, and only during this call. It must not block. Once it
     *     says so, the query is cancelled.
     */
    public Answer start(QueryRequest request, BooleanSupplier clientLeft) {
        long startedAt = System.nanoTime();
        WorkerReply<WorkerCalls.Executed> reply = call(
                new WorkerCalls.Execute(WorkerCalls.Request.of(request), limits.resultRows()),
                request.cancellation(),
                clientLeft);
        WorkerCalls.Executed result = reply.result();
        Answer answer = new Answer(result.columns(), result.plan(), reply.rows(), startedAt, result.fromMemory());
        try (ReloadingProject.Lease lease = project.lease()) {
            QueryExecutor.log(lease.workspace().catalog().queryLog(), request, result.shape(), answer);
        } catch (RuntimeException fault) {
            answer.close();
            throw fault;
        }
        meters.answered(answer);
        return answer;
    }

    public QueryPlan explain(QueryRequest request) {
        return ask(new WorkerCalls.Explain(WorkerCalls.Request.of(request)), request.cancellation());
    }

    /** The columns that a statement would return. */
    public List<Field> describe(QueryRequest request) {
        return ask(new WorkerCalls.Describe(WorkerCalls.Request.of(request)), request.cancellation())
                .fields();
    }

    public List<Optional<SqlType>> parameterTypes(QueryRequest request) {
        return ask(new WorkerCalls.DescribeParameters(request.sql()), request.cancellation())
                .types();
    }

    /** A statement with a LIMIT and an OFFSET, each unless it is 0 or the statement has its own. */
    public String paged(String sql, long limit, long offset) {
        return limit <= 0 && offset <= 0 ? sql : ask(new WorkerCalls.AddPaging(sql, limit, offset), new Cancellation());
    }

    public List<Queryable> queryables() {
        return ask(new WorkerCalls.ListTables(), new Cancellation()).queryables();
    }

    /** Does any work on a user's SQL, under the same limits as {@link #start}. Close the rows. */
    public <R> WorkerReply<R> call(WorkerCall<R> call, Cancellation cancellation, BooleanSupplier clientLeft) {
        return new Run(cancellation, clientLeft).inTurn(call);
    }

    /** For a call that sends no rows. */
    private <R> R ask(WorkerCall<R> call, Cancellation cancellation) {
        return call(call, cancellation, () -> false).result();
    }

    /** Cancels what is computing, and ends the worker. */
    @Override
    public void close() {
        computing.forEach(run -> run.stop(new GalenaException(ErrorCode.CANCELLED, "The server is shutting down.")));
        ServerThreads.stop(watchdog);
        worker.close();
    }

    /** One query's use of the processor. */
    private final class Run implements WorkerSupervisor.Timer {
        private final Cancellation cancellation;
        private final BooleanSupplier clientLeft;
        private volatile Runnable leaveShare = () -> {};
        private OptionalLong inTurnSince = OptionalLong.empty();
        private OptionalLong inWorkerSince = OptionalLong.empty();
        private Optional<GalenaException> whyStopped = Optional.empty();

        Run(Cancellation cancellation, BooleanSupplier clientLeft) {
            this.cancellation = cancellation;
            this.clientLeft = clientLeft;
        }

        <R> WorkerReply<R> inTurn(WorkerCall<R> call) {
            takeTurn();
            try {
                leaveShare = share.enter();
                return compute(call);
            } finally {
                leaveShare.run();
                turns.release();
            }
        }

        private void takeTurn() {
            try {
                if (turns.tryAcquire(WAIT_FOR_TURN.toMillis(), TimeUnit.MILLISECONDS)) {
                    return;
                }
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
            }
            throw meters.failed(new GalenaException(
                    ErrorCode.BUSY,
                    "The server is running " + limits.queries()
                            + " queries, which is its limit. Try again, or raise --max-queries."));
        }

        private <R> WorkerReply<R> compute(WorkerCall<R> call) {
            begin();
            try {
                return worker.call(call, cancellation, this);
            } catch (GalenaException fault) {
                throw meters.failed(explain(fault));
            } finally {
                end();
            }
        }

        private synchronized void begin() {
            inTurnSince = OptionalLong.of(System.nanoTime());
            computing.add(this);
        }

        private synchronized void end() {
            computing.remove(this);
            inTurnSince = OptionalLong.empty();
        }

        @Override
        public synchronized void startTiming() {
            inWorkerSince = OptionalLong.of(System.nanoTime());
        }

        @Override
        public synchronized void stopTiming() {
            inWorkerSince = OptionalLong.empty();
        }

        private synchronized GalenaException explain(GalenaException fault) {
            return fault.code() == ErrorCode.CANCELLED ? whyStopped.orElse(fault) : fault;
        }

        synchronized void watch() {
            if (inTurnSince.isEmpty()) {
                return;
            }
            long now = System.nanoTime();
            long spent = now - inTurnSince.getAsLong();
            if (spent > WATCH_INTERVAL.toNanos()) {
                leaveShare.run();
            }
            if (now - inWorkerSince.orElse(now) > limits.queryTime().toNanos()) {
                stop(
                        new GalenaException(
                                ErrorCode.TIMED_OUT,
                                "The query ran for more than "
                                        + (double) limits.queryTime().toMillis() / 1000
                                        + " s, which is the server's limit. See whether EXPLAIN names a cube, or raise --query-timeout."));
            } else if (spent > WATCH_INTERVAL.toNanos() && clientLeft.getAsBoolean()) {
                stop(new GalenaException(ErrorCode.CANCELLED, "The client has left."));
            }
        }

        synchronized void stop(GalenaException why) {
            whyStopped = whyStopped.or(() -> Optional.of(why));
            cancellation.cancel();
        }
    }
}
