/** Matches an aggregate block with a cube, and rewrites its expressions over cuboid columns. */
@NullMarked
package dev.galena.query.rewrite;

import org.jspecify.annotations.NullMarked;
