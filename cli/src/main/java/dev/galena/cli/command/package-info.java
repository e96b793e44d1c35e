/**
 * The commands, one class each. They parse options, call the API and print the result. A new one extends {@code
 * Subcommand} and is listed in {@link dev.galena.cli.command.GalenaCommand}.
 */
@NullMarked
package dev.galena.cli.command;

import org.jspecify.annotations.NullMarked;
