package dev.galena.engine;

/** Makes the files that statements name readable, where some of them are copies of remote ones. */
@FunctionalInterface
public interface FileResolver {
    /** For files that are all on this machine. */
    FileResolver LOCAL = cancellation -> sql -> sql;

    /** Starts to serve one session. */
    Loan open(Cancellation cancellation);

    /** The files that one session uses. They stay until it is closed. */
    interface Loan extends AutoCloseable {
        /** Fetches the files that some SQL names, and gives the SQL that reads them. */
        String provide(String sql);

        @Override
        default void close() {}
    }
}
