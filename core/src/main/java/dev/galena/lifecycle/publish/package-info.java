/** Writes the rows of a cube to a result table, in a folder or in Hive. */
@NullMarked
package dev.galena.lifecycle.publish;

import org.jspecify.annotations.NullMarked;
