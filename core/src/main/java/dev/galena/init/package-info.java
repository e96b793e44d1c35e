/**
 * Writes a project's first galena.yaml: groups files into tables, profiles them, and guesses a cube that it then
 * verifies. Start at {@link dev.galena.init.ModelInitializer}.
 */
@NullMarked
package dev.galena.init;

import org.jspecify.annotations.NullMarked;
