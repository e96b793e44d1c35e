/**
 * The only access to DuckDB: sessions, cancellation, the files that statements declare, and the sandbox for users' SQL.
 * It turns DuckDB's errors and values into Galena's.
 */
@NullMarked
package dev.galena.engine;

import org.jspecify.annotations.NullMarked;
