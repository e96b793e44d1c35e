/** The workloads: one class for each. */
@NullMarked
package dev.galena.bench.workload;

import org.jspecify.annotations.NullMarked;
