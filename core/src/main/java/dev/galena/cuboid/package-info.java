/** Chooses the cuboids that a cube stores, from a sample of its data and from the query log. */
@NullMarked
package dev.galena.cuboid;

import org.jspecify.annotations.NullMarked;
