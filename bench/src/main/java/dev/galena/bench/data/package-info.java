/** Generates the seeded tables, projects and queries that the workloads use. */
@NullMarked
package dev.galena.bench.data;

import org.jspecify.annotations.NullMarked;
