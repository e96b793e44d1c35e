/** Compares a cube with its checksums and its source. */
@NullMarked
package dev.galena.lifecycle.audit;

import org.jspecify.annotations.NullMarked;
