package dev.galena.server.postgres.catalog;

/**
 * Who is connected.
 *
 * @param database the database name that the client asked for; any name is accepted
 */
public record ClientIdentity(String user, String database, int processId) {}
