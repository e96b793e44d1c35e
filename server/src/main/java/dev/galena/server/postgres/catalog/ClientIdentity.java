package dev.galena.server.postgres.catalog;

/**
 * Who is connected.
 *
 * @param database what the client calls the project; any name will do
 */
public record ClientIdentity(String user, String database, int processId) {}
