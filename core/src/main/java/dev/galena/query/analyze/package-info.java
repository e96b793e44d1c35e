/** Checks a statement, and expands its parameters and cube views. */
@NullMarked
package dev.galena.query.analyze;

import org.jspecify.annotations.NullMarked;
