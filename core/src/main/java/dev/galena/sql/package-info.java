/**
 * SQL as values: DuckDB's parse tree as typed nodes, tokens, types and quoting. Galena's exception and its stored
 * digests are here too, because every package needs them. Nothing here runs a statement.
 */
@NullMarked
package dev.galena.sql;

import org.jspecify.annotations.NullMarked;
