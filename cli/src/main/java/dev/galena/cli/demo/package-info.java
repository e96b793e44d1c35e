/** The data and the steps of {@code galena demo}. */
@NullMarked
package dev.galena.cli.demo;

import org.jspecify.annotations.NullMarked;
