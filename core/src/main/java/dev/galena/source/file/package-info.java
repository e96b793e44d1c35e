/** Tables made of files: listing them, resolving their schema, and the SQL that scans them. */
@NullMarked
package dev.galena.source.file;

import org.jspecify.annotations.NullMarked;
