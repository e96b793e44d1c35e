/** Iceberg's metadata and catalogs, read by iceberg-core. */
@NullMarked
package dev.galena.lake.iceberg;

import org.jspecify.annotations.NullMarked;
