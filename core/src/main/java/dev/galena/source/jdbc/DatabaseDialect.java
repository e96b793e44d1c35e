package dev.galena.source.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** What differs between databases. Table names are quoted already. */
interface DatabaseDialect {
    /** Begins a transaction that sees these tables as they are at one moment. */
    void begin(Connection connection, List<String> tables) throws SQLException;

    List<DatabaseColumn> columns(DatabaseReader database, String table);

    /** Absent if the database cannot hash rows. Every sync then reads its tables whole. */
    Optional<ChecksumSql> checksums();

    /** SQL that lets the database find the changed partitions. */
    interface ChecksumSql {
        /** A row's hash, as a number below 2^60. Rows that differ in any fetched text have unrelated hashes. */
        String rowHash(List<DatabaseColumn> columns);

        /** A row's partition key; see {@link Partitioning}. It may be NULL. */
        String partitionKey(Partitioning.ByColumn partitioning);
    }
}
