/** Generates the tables and queries of the workloads. */
@NullMarked
package dev.galena.bench.data;

import org.jspecify.annotations.NullMarked;
