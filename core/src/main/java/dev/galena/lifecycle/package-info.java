/**
 * Changes cubes (sync, build, merge, drop, seal), and holds the API's options and reports. {@code UpdatePlanner} plans
 * an update without I/O, and {@code UpdateRun} executes the plan, one step and one commit at a time.
 */
@NullMarked
package dev.galena.lifecycle;

import org.jspecify.annotations.NullMarked;
