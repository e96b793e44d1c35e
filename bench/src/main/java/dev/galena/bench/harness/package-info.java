/**
 * Runs and times Galena and its peers, which are other ways to answer the same SQL. Checks the answers, and prints the
 * report. It knows nothing of particular tables or workloads.
 */
@NullMarked
package dev.galena.bench.harness;

import org.jspecify.annotations.NullMarked;
