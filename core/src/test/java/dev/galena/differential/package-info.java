/**
 * Compares Galena with plain DuckDB on generated models, files and queries. {@code RandomProject} runs one project, and
 * {@code TestSchema} lists the joins, dimensions and measures to choose from.
 */
package dev.galena.differential;
