/**
 * CSV and JSON files: finding their dialect, header and types, and refusing what could give a wrong total. Start at
 * {@link CsvFormat} or {@link JsonFormat}. DuckDB reads the values.
 */
@NullMarked
package dev.galena.source.text;

import org.jspecify.annotations.NullMarked;
