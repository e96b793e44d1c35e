/** What the logs of both formats say, as plain values: a table's columns, files, deletes and commits. */
@NullMarked
package dev.galena.lake.log;

import org.jspecify.annotations.NullMarked;
