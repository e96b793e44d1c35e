/**
 * Runs planned statements in DuckDB, falls back to the source if a rewritten one fails, and writes the query log. Start
 * at {@code QueryExecutor}.
 */
@NullMarked
package dev.galena.query.execute;

import org.jspecify.annotations.NullMarked;
