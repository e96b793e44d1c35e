/**
 * Chooses the cuboids that a cube stores: {@link CuboidPlanner} from a sample of its data, and {@link CuboidAdvisor}
 * from the query log.
 */
@NullMarked
package dev.galena.cuboid;

import org.jspecify.annotations.NullMarked;
