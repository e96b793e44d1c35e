/**
 * Tables of a database. {@code TableCopier} keeps a partitioned Parquet copy of each over JDBC, and {@code CopyRows}
 * reads it. A {@code DatabaseDialect} holds all that differs between databases.
 */
@NullMarked
package dev.galena.source.jdbc;

import org.jspecify.annotations.NullMarked;
