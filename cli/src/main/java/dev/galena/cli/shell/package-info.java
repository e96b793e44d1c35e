/** The interactive SQL shell. */
@NullMarked
package dev.galena.cli.shell;

import org.jspecify.annotations.NullMarked;
