/** Reads galena.yaml into definitions, and gives each error its line. */
@NullMarked
package dev.galena.model.yaml;

import org.jspecify.annotations.NullMarked;
