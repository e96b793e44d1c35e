/**
 * Holds cuboids in memory, and answers statements from them. Java filters, groups and merges each aggregate block, and
 * DuckDB finishes the statement. Start at {@code InMemoryExecutor}.
 */
@NullMarked
package dev.galena.query.memory;

import org.jspecify.annotations.NullMarked;
