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

/** Gives calls their turns in the isolation worker, and ends that worker when they stop coming. Thread-safe. */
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
     * Waits for a turn. Call {@link #release} after it.
     *
     * @param cost how long the call is likely to take. Calls that arrive within that time go first, so short ones do not wait
     *     for long ones, and none waits for ever.
     */
    synchronized void acquire(Duration cost, Cancellation cancellation) {
        Ticket ticket = new Ticket(++tickets, System.nanoTime() - createdAt + cost.toNanos());
        waiting.add(ticket);
        try {
            // Even the first waits once, so that all who lost the same worker are ranked together.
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
            // It may be the last, and have been cancelled.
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
