package dev.galena.server.worker;

import dev.galena.engine.Cancellation;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Lets one call at a time use the isolated worker, and stops that worker when it is idle. Thread-safe. */
final class IsolationQueue {
    private static final long POLL_MILLISECONDS = 50;

    private final Executor whenIdle;
    private final Runnable endWorker;
    private final Queue<Ticket> waiting = new PriorityQueue<>(Comparator.comparingLong(Ticket::rank));
    private final long createdAt = System.nanoTime();
    private long tickets;
    private boolean taken;

    private record Ticket(long number, long rank) {}

    IsolationQueue(Duration idleTime, Runnable endWorker) {
        whenIdle = CompletableFuture.delayedExecutor(idleTime.toMillis(), TimeUnit.MILLISECONDS);
        this.endWorker = endWorker;
    }

    /**
     * Waits for exclusive use of the worker. Call {@link #release} afterwards.
     *
     * @param cost how long the call is likely to take. Calls are ordered by arrival time plus cost, so short calls
     *     overtake long ones but none waits forever.
     */
    synchronized void acquire(Duration cost, Cancellation cancellation) {
        Ticket ticket = new Ticket(++tickets, System.nanoTime() - createdAt + cost.toNanos());
        waiting.add(ticket);
        try {
            // Even the first call waits once, so that all calls that lost the same worker are queued before one is
            // chosen.
            do {
                wait(POLL_MILLISECONDS);
                cancellation.check();
            } while (taken || !ticket.equals(waiting.peek()));
            taken = true;
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            throw new GalenaException(ErrorCode.CANCELLED, "Interrupted.", interrupt);
        } finally {
            waiting.remove(ticket);
            // A cancelled call never releases, and it may have been the last in the queue.
            endOnceIdle();
        }
    }

    synchronized void release() {
        taken = false;
        notifyAll();
        endOnceIdle();
    }

    private void endOnceIdle() {
        long latest = tickets;
        whenIdle.execute(() -> endIfIdleSince(latest));
    }

    private synchronized void endIfIdleSince(long ticket) {
        if (tickets == ticket && !taken && waiting.isEmpty()) {
            endWorker.run();
        }
    }
}
