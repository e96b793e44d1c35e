package dev.galena.simulation;

/**
 * A kind of event that a history may include. Each history has only some kinds, because a mix of all would undo rare
 * states too soon. Every history also appends, syncs, merges, seals, and deletes the source of sealed days.
 */
enum EventKind {
    LATE_ROWS,
    UNDATED_ROWS,
    /** Files are rewritten, renamed and compacted. */
    REWRITES,
    CORRECTIONS,
    /** Files of any day are deleted, and may come back. */
    DELETIONS,
    DIMENSION_CHANGES,
    EMPTIED_DIMENSIONS,
    RETENTION,
    MODEL_CHANGES,
    /** Other tables and cubes reach the same files, and the files move. */
    SHARED_FILES,
    /** Commands that discard data: drop, unseal and allowed deletes. */
    REMOVALS,
    CRASHES,
    DAMAGE,
    RESTORES
}
