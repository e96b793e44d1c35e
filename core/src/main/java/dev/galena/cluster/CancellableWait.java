package dev.galena.cluster;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** Waits for other threads while the waiting one still reports progress, and sees a cancellation. */
public final class CancellableWait {
    private static final long POLL_MILLISECONDS = 50;

    private CancellableWait() {}

    static void start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    /** The callback runs now and then, and may throw to give up. */
    public static <T> T until(Future<T> result, Runnable meanwhile) {
        while (true) {
            try {
                return result.get(POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                meanwhile.run();
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new GalenaException(ErrorCode.CANCELLED, "Interrupted.", interrupted);
            } catch (ExecutionException failed) {
                if (failed.getCause() instanceof Error error) {
                    throw error;
                }
                throw failed.getCause() instanceof RuntimeException fault
                        ? fault
                        : new GalenaException(ErrorCode.CLUSTER, RpcServer.describe(failed), failed);
            }
        }
    }

    /** Waits a while, and tells whether it is done. */
    static boolean briefly(Future<?> result, Duration longest) {
        long end = System.nanoTime() + longest.toNanos();
        while (!result.isDone()
                && System.nanoTime() < end
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLISECONDS) / 5);
        }
        return result.isDone();
    }
}
