/**
 * Chooses the cube for each aggregate block, and a cuboid file or the source for each of its periods. It also refuses
 * plans that would leave out frozen rows. Start at {@code QueryPlanner}.
 */
@NullMarked
package dev.galena.query.plan;

import org.jspecify.annotations.NullMarked;
