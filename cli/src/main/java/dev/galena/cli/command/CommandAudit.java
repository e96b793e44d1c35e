package dev.galena.cli.command;

import dev.galena.cli.output.StandardStreams;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.server.audit.AuditLog;
import dev.galena.server.format.JsonObject;
import dev.galena.server.project.ServerStore;
import java.time.Clock;

/** Records a command's changes in the server's audit log, as those of the operating system's user. */
final class CommandAudit {
    private final AuditLog log;

    CommandAudit(ServerStore store, StandardStreams streams) {
        log = new AuditLog(store, Clock.systemUTC(), streams::printError);
    }

    void record(String event, JsonObject details) {
        log.record(event, UpdateOptions.systemUser(), details.put("via", "command"));
    }
}
