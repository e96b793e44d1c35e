/** Runs statements and source inspections for every protocol, within the limits. */
@NullMarked
package dev.galena.server.query;

import org.jspecify.annotations.NullMarked;
