package dev.galena.server.postgres.catalog;

/**
 * A row of {@code pg_stat_activity}. Its times are milliseconds since 1970.
 *
 * @param started when the client logged in
 */
public record SessionActivity(
        ClientIdentity identity, String address, int port, long started, String application, Status status) {

    /**
     * What the session is doing.
     *
     * @param state in PostgreSQL's words, such as {@code active}
     * @param query the running statement, or else the last one
     * @param queryStarted 0 before the first statement
     */
    public record Status(String state, long changed, String query, long queryStarted) {}
}
