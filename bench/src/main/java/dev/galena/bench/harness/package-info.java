/** Runs Galena and its peers, times them, and prints the report. */
@NullMarked
package dev.galena.bench.harness;

import org.jspecify.annotations.NullMarked;
