/**
 * Writes answers, reports and errors to the standard streams, and escapes data so that it cannot control the terminal.
 * It knows nothing of particular commands.
 */
@NullMarked
package dev.galena.cli.output;

import org.jspecify.annotations.NullMarked;
