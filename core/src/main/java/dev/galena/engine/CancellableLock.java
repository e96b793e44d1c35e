package dev.galena.engine;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * A lock around slow work. A thread stops waiting for it once the {@linkplain Cancellation#current current}
 * cancellation is cancelled.
 */
public final class CancellableLock {
    private static final long POLL_MILLISECONDS = 50;

    private final ReentrantLock lock = new ReentrantLock();

    public <T> T withLock(Supplier<T> work) {
        try {
            while (!lock.tryLock() && !lock.tryLock(POLL_MILLISECONDS, TimeUnit.MILLISECONDS)) {
                Cancellation.current().check();
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            throw new GalenaException(ErrorCode.CANCELLED, "Interrupted.", interrupt);
        }
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
