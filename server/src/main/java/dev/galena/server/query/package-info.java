/** The query service: it runs statements and source inspections for every protocol, within the server's limits. */
@NullMarked
package dev.galena.server.query;

import org.jspecify.annotations.NullMarked;
