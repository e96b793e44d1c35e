/**
 * Publishes a cube's aggregates as a partitioned table for other engines to read, in a folder or in Hive. Start at
 * {@code Publisher}.
 */
@NullMarked
package dev.galena.lifecycle.publish;

import org.jspecify.annotations.NullMarked;
