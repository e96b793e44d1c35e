/** A table's path: its root and glob, and the table formats, such as Delta, that may own its folders. */
@NullMarked
package dev.galena.source.path;

import org.jspecify.annotations.NullMarked;
