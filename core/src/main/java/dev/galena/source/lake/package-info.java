/** Recognises Iceberg and Delta Lake tables, and hands them to the {@code lake} module. */
@NullMarked
package dev.galena.source.lake;

import org.jspecify.annotations.NullMarked;
