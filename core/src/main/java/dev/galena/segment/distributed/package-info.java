/**
 * Builds on Spark: it cuts large periods into splits, numbers their values by shard, and merges their states. A build
 * in this process uses none of this package.
 */
@NullMarked
package dev.galena.segment.distributed;

import org.jspecify.annotations.NullMarked;
