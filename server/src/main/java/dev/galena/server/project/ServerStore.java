package dev.galena.server.project;

import dev.galena.catalog.SqliteDatabase;
import dev.galena.catalog.WarehouseFolder;
import dev.galena.catalog.WarehouseLocks;
import dev.galena.model.yaml.ModelReader;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.sqlite.SQLiteConfig;

/** The server's users, tokens, jobs, schedule and saved views, in a folder that only its owner can open. */
public final class ServerStore implements AutoCloseable {
    /** Each script leads from one version of the format to the next. A new store has version 0. */
    private static final List<String> MIGRATIONS = List.of("""
            CREATE TABLE users (name TEXT PRIMARY KEY, role TEXT NOT NULL, verifier TEXT NOT NULL);
            CREATE TABLE jobs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, cube TEXT NOT NULL,
                status TEXT NOT NULL, job TEXT NOT NULL);
            CREATE TABLE schedule (cube TEXT NOT NULL, task TEXT NOT NULL, cron TEXT NOT NULL,
                done_until INTEGER NOT NULL, PRIMARY KEY (cube, task));
            """, """
            CREATE TABLE views (id TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, cube TEXT NOT NULL,
                parameters TEXT NOT NULL, saved_at INTEGER NOT NULL, UNIQUE (owner, name));
            CREATE TABLE user_groups (user TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (user, name));
            CREATE TABLE provider_users (user TEXT PRIMARY KEY, issuer TEXT NOT NULL, subject TEXT NOT NULL,
                confirmed_at INTEGER NOT NULL, trusted_until INTEGER NOT NULL, UNIQUE (issuer, subject));
            CREATE TABLE tokens (id TEXT PRIMARY KEY, user TEXT NOT NULL, name TEXT NOT NULL,
                created_at INTEGER NOT NULL, expires_at INTEGER NOT NULL, digest TEXT NOT NULL UNIQUE,
                verifier TEXT NOT NULL, UNIQUE (user, name));
            """);

    private static final String FOLDER = "server";
    private static final int VERSION = MIGRATIONS.size();

    private final Path folder;
    private final SqliteDatabase database;

    /** Opens a project's store. A server outlives an invalid edit of the model, so its logins must still be changeable then. */
    public static ServerStore of(Path project) {
        Path warehouse = ModelReader.warehouse(project);
        return new ServerStore(
                Files.isDirectory(warehouse.resolve(FOLDER))
                        ? warehouse
                        : ModelReader.read(project).warehouse());
    }

    public ServerStore(Path warehouse) {
        folder = WarehouseFolder.open(WarehouseFolder.open(warehouse).resolve(FOLDER));
        database = new SqliteDatabase(
                folder.resolve("server.db"),
                SQLiteConfig.SynchronousMode.FULL,
                "Restore " + folder
                        + " from a backup, or delete it, which loses users, jobs and saved views but no cube.");
        try {
            database.run(handle -> handle.createQuery("PRAGMA journal_mode = WAL")
                    .mapTo(String.class)
                    .one());
            database.write(this::requireTables);
        } catch (RuntimeException fault) {
            database.close();
            throw fault;
        }
    }

    private int requireTables(Handle handle) {
        int version = handle.createQuery("PRAGMA user_version").mapTo(int.class).one();
        if (version >= 0 && version < VERSION) {
            MIGRATIONS
                    .subList(version, VERSION)
                    .forEach(script -> handle.createScript(script).execute());
            handle.execute("PRAGMA user_version = " + VERSION);
        } else if (version != VERSION) {
            throw new GalenaException(
                    ErrorCode.STORAGE,
                    folder + " is in format " + version + ", and this Galena reads format " + VERSION
                            + ". Upgrade Galena.");
        }
        return version;
    }

    /** The folder, which only its owner can open. */
    public Path folder() {
        return folder;
    }

    public SqliteDatabase database() {
        return database;
    }

    /** Makes this process the project's only server, so that no job runs twice. */
    public WarehouseLocks.HeldLock lock() {
        return WarehouseLocks.exclusive(folder.resolve("lock"), () -> {
            throw new GalenaException(
                    ErrorCode.CONFLICT, "Another `galena serve` is running on this project. Stop it first.");
        });
    }

    @Override
    public void close() {
        database.close();
    }
}
