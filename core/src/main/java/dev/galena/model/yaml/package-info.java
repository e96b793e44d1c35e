/**
 * Reads galena.yaml into the definitions of {@code model}, and reports each error with its line. Start at
 * {@link ModelReader}.
 */
@NullMarked
package dev.galena.model.yaml;

import org.jspecify.annotations.NullMarked;
