/**
 * Translates a statement with PostgreSQL's meaning into DuckDB's SQL, or refuses it. It changes only what differs, so
 * that the result still matches a cube's dimensions and measures.
 *
 * <p>{@code PostgresParser} parses the text, and {@code PostgresTranslator} rewrites the tree. To add a function, add a
 * line to the resource {@code functions.txt}. One that depends on the value of a constant goes in {@code
 * FunctionTranslator}. Then add it to the generator of the server's {@code PostgresDifferentialTest}.
 */
@NullMarked
package dev.galena.query.postgres;

import org.jspecify.annotations.NullMarked;
