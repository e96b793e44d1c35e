/**
 * What one query or update sees of the model, the catalog and the source ({@link Snapshot}), and which periods of a
 * cube are stale in it ({@link CubeStatus}). {@link Workspace} takes the snapshots.
 */
@NullMarked
package dev.galena.snapshot;

import org.jspecify.annotations.NullMarked;
