/** What one query or update sees of the model, the catalog and the source, and which periods are stale. */
@NullMarked
package dev.galena.snapshot;

import org.jspecify.annotations.NullMarked;
