package dev.galena.server.audit;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.galena.catalog.WarehouseFolder;
import dev.galena.server.format.JsonObject;
import dev.galena.server.project.ServerLog;
import dev.galena.server.project.ServerStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;

/** Records who did what, as JSON lines in the server's private folder. Thread-safe. */
public final class AuditLog {
    private final Path file;
    private final Clock clock;
    private final ServerLog log;

    public AuditLog(ServerStore store, Clock clock, ServerLog log) {
        file = WarehouseFolder.open(store.folder().resolve("audit")).resolve("statements.jsonl");
        this.clock = clock;
        this.log = log;
    }

    /** Adds an entry. The details must hold no secret, and no field named time, event or user. */
    public synchronized void record(String event, String user, JsonObject details) {
        JsonObject entry = new JsonObject()
                .put("time", clock.instant().toString())
                .put("event", event)
                .put("user", user)
                .putAll(details);
        try {
            Files.writeString(file, entry + "\n", CREATE, APPEND);
        } catch (IOException fault) {
            log.write("audit log: " + fault);
        }
    }
}
