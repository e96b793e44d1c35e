/** Writes answers, reports and errors to the terminal. */
@NullMarked
package dev.galena.cli.output;

import org.jspecify.annotations.NullMarked;
