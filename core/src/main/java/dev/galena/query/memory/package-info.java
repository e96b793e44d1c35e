/**
 * Answers repeated statements from cuboids in memory. Statements that differ only in their literals share a
 * {@code PlanTemplate}, which Java runs over dictionary-encoded tables. Start at {@code InMemoryExecutor}.
 */
@NullMarked
package dev.galena.query.memory;

import org.jspecify.annotations.NullMarked;
