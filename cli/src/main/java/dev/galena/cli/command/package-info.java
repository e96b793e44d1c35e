/** The commands and their options. */
@NullMarked
package dev.galena.cli.command;

import org.jspecify.annotations.NullMarked;
