/**
 * The connector for tables of files: listing, partition folders, schemas and corrections. To add a file
 * format, start at {@link dev.galena.source.file.FileFormat}.
 */
@NullMarked
package dev.galena.source.file;

import org.jspecify.annotations.NullMarked;
