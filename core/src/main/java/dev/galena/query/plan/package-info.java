/** Chooses the cube, cuboids and periods that answer each block, and what is read from the source. */
@NullMarked
package dev.galena.query.plan;

import org.jspecify.annotations.NullMarked;
