package dev.galena.server.project;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Creates and stops the server's threads. */
public final class ServerThreads {
    /** DuckDB plans on the calling thread's stack, and an overflow there would end the process. */
    private static final long STACK_BYTES = 8L << 20;

    private ServerThreads() {}

    /** Daemon threads that may run SQL. */
    public static ThreadFactory named(String name) {
        AtomicInteger count = new AtomicInteger();
        return work -> {
            Thread thread = new Thread(null, work, "galena-" + name + "-" + count.incrementAndGet(), STACK_BYTES);
            thread.setDaemon(true);
            return thread;
        };
    }

    /**
     * Runs a task periodically until the returned executor is stopped. A failed run is logged, and later runs continue.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static ExecutorService repeat(String name, Duration pause, ServerLog log, Runnable task) {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(named(name));
        timer.scheduleWithFixedDelay(
                () -> {
                    try {
                        task.run();
                    } catch (RuntimeException | OutOfMemoryError fault) {
                        log.write(name + ": " + log.translate(fault).getMessage());
                    }
                },
                pause.toMillis(),
                pause.toMillis(),
                TimeUnit.MILLISECONDS);
        return timer;
    }

    /** Waits for running tasks, without interrupting them: an interrupt would close the files that they use. */
    public static void stop(ExecutorService threads) {
        threads.shutdown();
        try {
            threads.awaitTermination(20, TimeUnit.SECONDS);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }
}
