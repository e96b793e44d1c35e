/** Files behind one interface, and the cache of remote files. */
@NullMarked
package dev.galena.storage;

import org.jspecify.annotations.NullMarked;
