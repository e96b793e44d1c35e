/** Writes the files of segments: the SQL that aggregates the source, and the tasks that run it. */
@NullMarked
package dev.galena.segment;

import org.jspecify.annotations.NullMarked;
