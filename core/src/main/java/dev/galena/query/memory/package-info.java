/** Answers repeated statements from cuboids that are held in memory. */
@NullMarked
package dev.galena.query.memory;

import org.jspecify.annotations.NullMarked;
