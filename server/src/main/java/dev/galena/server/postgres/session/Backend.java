package dev.galena.server.postgres.session;

import dev.galena.server.postgres.catalog.SessionActivity;
import dev.galena.server.postgres.wire.PostgresException;

/** A logged-in connection, as the other connections of its user see it. Thread-safe. */
public interface Backend {
    SessionActivity activity();

    /** Cancels the statement that is running, if any. */
    void cancel(String why);

    /** Ends the connection, and tells its client why. */
    void terminate(PostgresException why);
}
