package dev.galena.server.query;

import dev.galena.Galena;
import dev.galena.engine.Cancellation;
import dev.galena.lifecycle.CubeProfile;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.project.ServerLog;
import dev.galena.server.project.ServerThreads;
import dev.galena.server.worker.SpillLimit;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs inspections: requests that read the source but are neither queries nor jobs, such as a cube's status, advice or
 * a dry run. They have the same limits on time and spill as queries.
 *
 * <p>Each cube has one thread for its status and one for its analyses. More requests therefore add no load, and a slow
 * cube delays no other. A caller gets its answer or a timeout even if that thread is blocked on a file system or a job.
 * Inspections do not count against the limit on concurrent queries, because monitoring matters most when that limit is
 * reached. Thread-safe.
 */
public final class InspectionService implements AutoCloseable {
    private static final int IDLE_THREAD_SECONDS = 30;

    private final ReloadingProject project;
    private final Duration limit;
    private final SpillLimit spill;
    private final ServerLog log;
    private final Map<QueueName, ThreadPoolExecutor> queues = new ConcurrentHashMap<>();
    private final Set<Task<?>> unfinished = ConcurrentHashMap.newKeySet();
    private boolean closed;

    private enum Kind {
        STATUS,
        ANALYSIS
    }

    /** The cube is empty for work on the whole project. */
    private record QueueName(Kind kind, String cube) {}

    public InspectionService(ReloadingProject project, ServerLimits limits, ServerLog log) {
        this.project = project;
        this.log = log;
        limit = limits.queryTime();
        spill = limits.spillIn(project.model());
    }

    public CubeProfile profile(String cube) {
        return start(Kind.STATUS, cube, galena -> galena.profile(cube)).await(limit);
    }

    public SegmentListing segments(String cube) {
        return start(Kind.STATUS, cube, galena -> galena.segments(cube)).await(limit);
    }

    /**
     * Starts work for each cube in parallel. Each supplier waits for its cube's result, or throws its error.
     *
     * @param wait the longest that the suppliers wait, counted from now. Work that has begun continues until the time
     *     limit, so that a later request benefits from it.
     */
    public <T> Map<String, Supplier<T>> startAll(
            List<String> cubes, Duration wait, BiFunction<Galena, String, T> work) {
        Map<String, Supplier<T>> results = new LinkedHashMap<>();
        for (String cube : cubes) {
            Task<T> task = start(Kind.STATUS, cube, galena -> work.apply(galena, cube));
            results.put(cube, () -> task.await(wait));
        }
        return results;
    }

    /** Does work that may sample a cube's data, as advice and dry runs do. */
    public <T> T analyze(String cube, Function<Galena, T> work) {
        return start(Kind.ANALYSIS, cube, work).await(limit);
    }

    public <T> T analyzeProject(Function<Galena, T> work) {
        return analyze("", work);
    }

    private synchronized <T> Task<T> start(Kind kind, String cube, Function<Galena, T> work) {
        if (closed) {
            throw shuttingDown();
        }
        // Names that are not in the model share one queue, so that clients cannot create any number of threads.
        String known = project.model().cube(cube).isPresent() ? Sql.fold(cube) : "";
        Task<T> task = new Task<>(queues.computeIfAbsent(new QueueName(kind, known), name -> newQueue()), work);
        task.submit();
        return task;
    }

    private static ThreadPoolExecutor newQueue() {
        ThreadPoolExecutor queue = new ThreadPoolExecutor(
                1,
                1,
                IDLE_THREAD_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                ServerThreads.named("inspection"));
        queue.allowCoreThreadTimeOut(true);
        return queue;
    }

    private static GalenaException shuttingDown() {
        return new GalenaException(ErrorCode.CANCELLED, "The server is shutting down.");
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        unfinished.forEach(task -> task.result.completeExceptionally(shuttingDown()));
        queues.values().forEach(ServerThreads::stop);
    }

    /** One request's work. It is cancelled when it times out or the service closes. */
    private final class Task<T> implements Runnable {
        private final ThreadPoolExecutor queue;
        private final Function<Galena, T> work;
        private final Cancellation cancellation = new Cancellation();
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private final long submittedAt = System.nanoTime();

        Task(ThreadPoolExecutor queue, Function<Galena, T> work) {
            this.queue = queue;
            this.work = work;
        }

        @SuppressWarnings("FutureReturnValueIgnored")
        void submit() {
            unfinished.add(this);
            queue.execute(this);
            result.orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS).whenComplete((value, fault) -> {
                unfinished.remove(this);
                queue.remove(this);
                cancellation.cancel();
            });
        }

        @Override
        public void run() {
            try {
                result.complete(project.inspect(spill, galena -> cancellation.runAsCurrent(() -> work.apply(galena))));
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError thrown) {
                result.completeExceptionally(spill.translate(log.translate(thrown), "Use the command instead"));
            }
        }

        T await(Duration wait) {
            try {
                return result.get(submittedAt + wait.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (ExecutionException failed) {
                throw failed.getCause() instanceof GalenaException fault ? fault : timedOut(limit);
            } catch (TimeoutException late) {
                // Drops the work if it has not begun, since nobody waits for it any more.
                queue.remove(this);
                throw timedOut(wait);
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
                throw shuttingDown();
            }
        }

        private GalenaException timedOut(Duration time) {
            return new GalenaException(
                    ErrorCode.TIMED_OUT,
                    "Reading the source took more than " + (double) time.toMillis() / 1000
                            + " s, which is the limit. Run a sync, which has none and leaves less to read, or raise --query-timeout.");
        }
    }
}
