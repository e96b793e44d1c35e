/** Formats values, answers, reports and errors as JSON, CSV and text. The command line uses this package too. */
@NullMarked
package dev.galena.server.format;

import org.jspecify.annotations.NullMarked;
