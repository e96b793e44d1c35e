/** The interactive SQL shell that {@code galena query} opens: line editing, completion, history and meta-commands. */
@NullMarked
package dev.galena.cli.shell;

import org.jspecify.annotations.NullMarked;
