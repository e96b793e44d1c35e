/**
 * Writes the files of segments: it aggregates the source, derives cuboids, and extends dictionaries. The work is
 * described as tasks, which run in this process or on Spark. Nothing here commits.
 */
@NullMarked
package dev.galena.segment;

import org.jspecify.annotations.NullMarked;
