/** Loads the libraries that only some models need, so that the others do not pay for them at start. */
@NullMarked
package dev.galena.plugin;

import org.jspecify.annotations.NullMarked;
