/** The workloads, one class each. A new one is listed in {@link dev.galena.bench.workload.Workload}. */
@NullMarked
package dev.galena.bench.workload;

import org.jspecify.annotations.NullMarked;
