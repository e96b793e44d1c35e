/** CSV and JSON files: their dialect, header and types, and the checks that protect totals. */
@NullMarked
package dev.galena.source.text;

import org.jspecify.annotations.NullMarked;
