package dev.galena.server.query;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Keeps many concurrent queries from starving a job. The operating system shares the cores among threads, so beside
 * fifty queries a job would get a fiftieth of them. While a job runs, only as many queries start at a time as there are
 * cores.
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

    /**
     * Waits for a permit, and returns an idempotent action that releases it. A slow query releases its permit early, so
     * that it does not block the others.
     */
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
