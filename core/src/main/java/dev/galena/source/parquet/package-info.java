/** Parquet files: their columns and row counts, and the older calendar in which Spark wrote some dates. */
@NullMarked
package dev.galena.source.parquet;

import org.jspecify.annotations.NullMarked;
