/** Splits the aggregation of large periods into tasks for Spark executors. */
@NullMarked
package dev.galena.segment.distributed;

import org.jspecify.annotations.NullMarked;
