/** The connector for unions: several tables of the model, read as one. */
@NullMarked
package dev.galena.source.union;

import org.jspecify.annotations.NullMarked;
