/** Runs statements, and logs them. */
@NullMarked
package dev.galena.query.execute;

import org.jspecify.annotations.NullMarked;
