/** The views that users save in the console. */
@NullMarked
package dev.galena.server.views;

import org.jspecify.annotations.NullMarked;
