/** The audit log: who logged in, was refused, ran a statement or made a change, as JSON lines. */
@NullMarked
package dev.galena.server.audit;

import org.jspecify.annotations.NullMarked;
