package dev.galena.server.postgres.session;

import dev.galena.server.project.ServerLimits;
import dev.galena.server.project.ServerLog;
import dev.galena.server.query.QueryService;
import java.time.ZoneId;
import java.util.function.Supplier;

/**
 * What every session needs from the rest of the server.
 *
 * @param zone the model's time zone, which an edit of galena.yaml may change during a session
 */
public record SessionServices(QueryService queries, Supplier<ZoneId> zone, ServerLimits limits, ServerLog log) {}
