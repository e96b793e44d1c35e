package dev.galena.server.postgres.catalog;

import dev.galena.query.ClientDialect;
import dev.galena.query.QueryUser;
import java.util.List;
import java.util.Map;

/**
 * What the catalog shows of the session that asks.
 *
 * @param serverStarted in milliseconds since 1970
 * @param activity the connections of its user
 */
public record SessionContext(
        ClientIdentity identity,
        QueryUser user,
        Map<String, String> settings,
        ClientDialect dialect,
        long serverStarted,
        List<SessionActivity> activity) {

    static final SessionContext NONE = new SessionContext(
            new ClientIdentity("", "", 0), QueryUser.reader(""), Map.of(), ClientDialect.DUCKDB, 0, List.of());
}
