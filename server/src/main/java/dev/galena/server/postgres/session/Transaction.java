package dev.galena.server.postgres.session;

import dev.galena.server.postgres.wire.BackendMessageWriter;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.util.ArrayList;
import java.util.List;

/**
 * Emulates the transactions that clients expect. Nothing is written, so a transaction holds only settings and cursors.
 * Each statement sees the latest data, as with READ COMMITTED.
 */
final class Transaction {
    private static final int MAX_SAVEPOINTS = 10_000;

    /** Longer names are cut, as in PostgreSQL. */
    private static final int MAX_NAME_LENGTH = 63;

    private final SessionSettings settings;
    private final StatementRegistry registry;
    private final BackendMessageWriter writer;
    private final List<Savepoint> savepoints = new ArrayList<>();
    private SessionSettings.State committed;
    private Status status = Status.IDLE;

    private enum Status {
        IDLE,
        OPEN,
        FAILED
    }

    private record Savepoint(String name, SessionSettings.State settings) {}

    Transaction(SessionSettings settings, StatementRegistry registry, BackendMessageWriter writer) {
        this.settings = settings;
        this.registry = registry;
        this.writer = writer;
        committed = settings.state();
    }

    char status() {
        return switch (status) {
            case IDLE -> 'I';
            case OPEN -> 'T';
            case FAILED -> 'E';
        };
    }

    void requireAllowed(SessionCommand command) {
        if (status == Status.FAILED
                && !(command instanceof SessionCommand.Utility utility && utility.allowedAfterFailure())) {
            throw new PostgresException(
                    SqlState.FAILED_TRANSACTION,
                    "An earlier statement of this transaction failed. End it with ROLLBACK.");
        }
    }

    void begin() {
        if (status != Status.IDLE) {
            writer.warning(SqlState.ACTIVE_TRANSACTION, "A transaction is open already.");
        }
        status = Status.OPEN;
    }

    /** Returns the command tag. Committing a failed transaction rolls it back, so its tag is ROLLBACK. */
    String end(boolean commit, boolean chain) {
        if (chain) {
            requireOpen("AND CHAIN");
        } else if (status == Status.IDLE) {
            writer.warning(SqlState.NO_TRANSACTION, "No transaction is open.");
        }
        boolean commits = commit && status != Status.FAILED;
        finish(commits);
        status = chain ? Status.OPEN : Status.IDLE;
        return commits ? "COMMIT" : "ROLLBACK";
    }

    /** Commits what was done outside BEGIN. */
    void commitImplicit() {
        if (status == Status.IDLE) {
            finish(true);
        }
    }

    void fail() {
        if (status == Status.IDLE) {
            finish(false);
        } else {
            status = Status.FAILED;
        }
    }

    private void finish(boolean commit) {
        committed = commit ? settings.state().withoutLocal() : committed;
        settings.restore(committed);
        savepoints.clear();
        registry.closePortals(portal -> !portal.isHeld());
    }

    void save(String name) {
        requireOpen("SAVEPOINT");
        if (savepoints.size() == MAX_SAVEPOINTS) {
            throw new PostgresException(
                    SqlState.LIMIT_EXCEEDED, "A transaction may hold " + MAX_SAVEPOINTS + " savepoints. Release some.");
        }
        savepoints.add(new Savepoint(truncate(name), settings.state()));
    }

    void release(String name) {
        savepoints.subList(find(name), savepoints.size()).clear();
    }

    String rollBackTo(String name) {
        int index = find(name);
        settings.restore(savepoints.get(index).settings());
        savepoints.subList(index + 1, savepoints.size()).clear();
        status = Status.OPEN;
        return "ROLLBACK";
    }

    void requireOpen(String command) {
        if (status == Status.IDLE) {
            throw new PostgresException(
                    SqlState.NO_TRANSACTION, command + " needs a transaction. Start one with BEGIN.");
        }
    }

    private int find(String name) {
        requireOpen("A savepoint");
        for (int index = savepoints.size() - 1; index >= 0; index--) {
            if (savepoints.get(index).name().equals(truncate(name))) {
                return index;
            }
        }
        throw new PostgresException(SqlState.UNKNOWN_SAVEPOINT, "There is no savepoint \"" + name + "\".");
    }

    private static String truncate(String name) {
        return name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH));
    }
}
