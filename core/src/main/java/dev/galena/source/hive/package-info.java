/** The connector for tables in a Hive metastore. */
@NullMarked
package dev.galena.source.hive;

import org.jspecify.annotations.NullMarked;
