/** The stored index of a table's files by period, which follows the table's commits. */
@NullMarked
package dev.galena.lake.index;

import org.jspecify.annotations.NullMarked;
