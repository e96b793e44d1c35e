/** Delta Lake's log, read by Delta Kernel. */
@NullMarked
package dev.galena.lake.delta;

import org.jspecify.annotations.NullMarked;
