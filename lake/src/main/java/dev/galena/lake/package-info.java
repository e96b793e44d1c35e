/** Iceberg and Delta Lake tables, and S3. {@code core} loads this module as a plugin, when a model first needs it. */
@NullMarked
package dev.galena.lake;

import org.jspecify.annotations.NullMarked;
