package dev.galena.server.query;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Keeps a crowd of queries from starving a job. The system shares the cores among threads, so beside fifty queries a job
 * would get a fiftieth. While one runs, queries therefore start in turn, as many at a time as there are cores.
 */
public final class QueryThrottle {
    private final Semaphore permits = new Semaphore(Runtime.getRuntime().availableProcessors(), true);
    private final AtomicInteger jobs = new AtomicInteger();

    public <T> T runJob(Supplier<T> work) {
        jobs.incrementAndGet();
        try {
            return work.get();
        } finally {
            jobs.decrementAndGet();
        }
    }

    /** Waits for a query's place, and returns what gives it up, however often it is run. A slow query does so early, and holds up no other. */
    Runnable acquire() {
        if (jobs.get() == 0) {
            return () -> {};
        }
        permits.acquireUninterruptibly();
        AtomicBoolean held = new AtomicBoolean(true);
        return () -> {
            if (held.getAndSet(false)) {
                permits.release();
            }
        };
    }
}
