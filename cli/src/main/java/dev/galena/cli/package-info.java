/** The entry points that the start scripts name. The commands are in {@code command}; the work is done by core. */
@NullMarked
package dev.galena.cli;

import org.jspecify.annotations.NullMarked;
