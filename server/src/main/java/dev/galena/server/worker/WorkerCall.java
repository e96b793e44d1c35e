package dev.galena.server.worker;

/**
 * Work on a user's SQL that the worker does for the server. An implementation is a record. It and its result are sent
 * as JSON. It must be safe to run again.
 */
public interface WorkerCall<R> {
    /** The user's statement. The server uses it to recognize statements that have crashed a worker before. */
    String sql();

    Class<R> resultType();

    /** Runs in the worker. */
    R run(WorkerContext context);
}
