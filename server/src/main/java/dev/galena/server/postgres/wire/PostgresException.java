package dev.galena.server.postgres.wire;

import dev.galena.server.project.ServerLog;
import dev.galena.sql.GalenaException;
import java.util.Objects;

/** An error with a SQLSTATE. PostgreSQL's clients act on these codes, which are finer than Galena's own. */
public final class PostgresException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final SqlState state;
    private final String routine;

    public PostgresException(SqlState state, String message) {
        this(state, message, "");
    }

    /** {@code routine} names the PostgreSQL function that raises this error. Drivers recognize some errors by it. */
    public PostgresException(SqlState state, String message, String routine) {
        super(message);
        this.state = state;
        this.routine = routine;
    }

    public static PostgresException of(Throwable thrown, ServerLog log) {
        if (thrown instanceof PostgresException error) {
            return error;
        }
        GalenaException fault = log.translate(thrown);
        return new PostgresException(ErrorClassifier.stateOf(fault), fault.getMessage());
    }

    public static PostgresException violation(String message) {
        return new PostgresException(SqlState.PROTOCOL_VIOLATION, message);
    }

    public SqlState state() {
        return state;
    }

    String routine() {
        return routine;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}
