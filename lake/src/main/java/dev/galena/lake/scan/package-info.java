/** The SQL that reads a table's data files, with their columns mapped and their deletes applied. */
@NullMarked
package dev.galena.lake.scan;

import org.jspecify.annotations.NullMarked;
