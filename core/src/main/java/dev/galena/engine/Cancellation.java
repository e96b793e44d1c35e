package dev.galena.engine;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Stops the statements of one query or update, from another thread. */
public final class Cancellation {
    static final String MESSAGE = "Cancelled.";
    private static final Executor RETRY_LATER = CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS);

    /** Kept by thread, because code such as a table's listing runs statements without being passed a cancellation. */
    private static final ThreadLocal<Optional<Cancellation>> CURRENT = ThreadLocal.withInitial(Optional::empty);

    private final Set<java.sql.Statement> running = new HashSet<>();
    private boolean cancelled;

    /** The cancellation that {@link #runAsCurrent} has set on this thread, or else one that is never cancelled. */
    public static Cancellation current() {
        return CURRENT.get().orElseGet(Cancellation::new);
    }

    /**
     * Runs work with this as the thread's current cancellation, which applies to statements that are given no other.
     */
    public <T> T runAsCurrent(Supplier<T> work) {
        Optional<Cancellation> outer = CURRENT.get();
        CURRENT.set(Optional.of(this));
        try {
            return work.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    /** Interrupts what is running, and makes everything later fail with {@code CANCELLED}. */
    public synchronized void cancel() {
        cancelled = true;
        for (java.sql.Statement statement : running) {
            try {
                statement.cancel();
            } catch (SQLException closed) {
                // The driver closes a statement that fails, before its thread can unregister it.
            }
        }
        if (!running.isEmpty()) {
            // DuckDB ignores an interrupt that comes just before a statement starts, so it is repeated.
            RETRY_LATER.execute(this::cancel);
        }
    }

    public synchronized boolean isCancelled() {
        return cancelled;
    }

    public synchronized void check() {
        if (cancelled) {
            throw new GalenaException(ErrorCode.CANCELLED, MESSAGE);
        }
    }

    /** Work on a JDBC statement. */
    @FunctionalInterface
    public interface StatementWork {
        void run() throws SQLException;
    }

    /** Runs work on another database's statement, which is cancelled with this. */
    public void execute(java.sql.Statement statement, StatementWork work) throws SQLException {
        register(statement);
        try {
            work.run();
        } finally {
            unregister(statement);
        }
    }

    synchronized void register(java.sql.Statement statement) {
        check();
        running.add(statement);
    }

    synchronized void unregister(java.sql.Statement statement) {
        running.remove(statement);
    }
}
