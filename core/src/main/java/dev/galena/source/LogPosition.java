package dev.galena.source;

/**
 * One commit of a table that has a log, such as an Iceberg snapshot or a Delta version.
 *
 * @param table the table's name in messages and locations: its folder, or its name in a catalog
 * @param tableId a digest of the id that the table has in its log, which is the same under every name
 * @param commit such as {@code version 7}. It may name several commits.
 */
public record LogPosition(String table, String tableId, String commit) {
    public String describe() {
        return commit + " of " + table;
    }
}
