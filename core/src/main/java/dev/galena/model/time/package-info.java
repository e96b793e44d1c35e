/** Periods: how they are numbered in a time zone, sets and ranges of them, and time formats. */
@NullMarked
package dev.galena.model.time;

import org.jspecify.annotations.NullMarked;
