package dev.galena.catalog;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;
import org.sqlite.SQLiteJDBCLoader;

/** One connection to a SQLite file in the warehouse, used by one thread at a time. */
public final class SqliteDatabase implements AutoCloseable {
    private static final int BUSY_MILLISECONDS = 60_000;
    private static final int CHECKPOINT_MILLISECONDS = 200;

    private final Path file;
    private final String corruptionAdvice;
    private final Handle handle;

    SqliteDatabase(Path file, SQLiteConfig.SynchronousMode durability) {
        this(
                file,
                durability,
                "Run `galena recover`, which makes it anew and deletes nothing, or restore the warehouse from a backup.");
    }

    /** Opens a file, with the advice to give a user if it turns out to be corrupt. */
    public SqliteDatabase(Path file, SQLiteConfig.SynchronousMode durability, String corruptionAdvice) {
        this.file = file;
        this.corruptionAdvice = corruptionAdvice;
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLISECONDS);
        config.setSynchronous(durability);
        // On macOS a plain fsync leaves the data in the drive's cache.
        config.enableFullSync(durability == SQLiteConfig.SynchronousMode.FULL);
        SQLiteDataSource source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file.toUri());
        try {
            handle = Jdbi.create(source).open();
        } catch (JdbiException fault) {
            throw failure(fault);
        }
    }

    /** Unpacks and loads SQLite's native library. Otherwise the first connection does. */
    public static void loadLibrary() {
        try {
            SQLiteJDBCLoader.initialize();
        } catch (Exception fault) {
            throw new IllegalStateException(fault);
        }
    }

    public synchronized <T> T run(Function<Handle, T> work) {
        try {
            return work.apply(handle);
        } catch (JdbiException fault) {
            throw failure(fault);
        }
    }

    /** Runs reads in one transaction, so that they see one version of the file. */
    <T> T read(Function<Handle, T> work) {
        return transaction("BEGIN", work);
    }

    public <T> T write(Function<Handle, T> work) {
        return transaction("BEGIN IMMEDIATE", work);
    }

    /**
     * Uses SQL's BEGIN and COMMIT, because JDBC's transaction state goes wrong when SQLite rolls back by itself on a
     * full disk.
     */
    private synchronized <T> T transaction(String begin, Function<Handle, T> work) {
        run(open -> open.execute(begin));
        try {
            T result = run(work);
            run(open -> open.execute("COMMIT"));
            return result;
        } catch (RuntimeException fault) {
            try {
                handle.execute("ROLLBACK");
            } catch (JdbiException rolledBackAlready) {
                fault.addSuppressed(rolledBackAlready);
            }
            throw fault;
        }
    }

    /** Moves the write-ahead log into the main file, unless a reader blocks that. Commits are durable either way. */
    synchronized void checkpoint() {
        pragma("busy_timeout = " + CHECKPOINT_MILLISECONDS);
        try {
            pragma("wal_checkpoint(TRUNCATE)");
        } finally {
            pragma("busy_timeout = " + BUSY_MILLISECONDS);
        }
    }

    String pragma(String text) {
        return run(
                open -> open.createQuery("PRAGMA " + text).mapTo(String.class).first());
    }

    /** Whether an error says that the file is corrupt, or is not a database. */
    static boolean isCorruption(Throwable fault) {
        return fault instanceof SQLiteException failure
                ? failure.getResultCode() == SQLiteErrorCode.SQLITE_NOTADB
                        || failure.getResultCode() == SQLiteErrorCode.SQLITE_CORRUPT
                : fault.getCause() != null && isCorruption(fault.getCause());
    }

    private GalenaException failure(JdbiException fault) {
        Throwable cause = Objects.requireNonNullElse(fault.getCause(), fault);
        String advice = isCorruption(cause) ? ". " + corruptionAdvice : "";
        return new GalenaException(
                ErrorCode.STORAGE, "Cannot use the catalog " + file + ": " + cause.getMessage() + advice, fault);
    }

    @Override
    public synchronized void close() {
        handle.close();
    }
}
