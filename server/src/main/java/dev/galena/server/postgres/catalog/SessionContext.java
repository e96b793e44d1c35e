package dev.galena.server.postgres.catalog;

import java.util.List;
import java.util.Map;

/**
 * What the catalog shows of the session that asks.
 *
 * @param zone the id of its {@link java.time.ZoneId}
 * @param activity the connections of its user
 */
public record SessionContext(
        ClientIdentity identity, Map<String, String> settings, String zone, List<SessionActivity> activity) {

    static final SessionContext NONE = new SessionContext(new ClientIdentity("", "", 0), Map.of(), "UTC", List.of());
}
