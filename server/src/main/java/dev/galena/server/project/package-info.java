/**
 * What all services and protocols share: the open project with its latest valid model, and the server's store, limits,
 * log and threads.
 */
@NullMarked
package dev.galena.server.project;

import org.jspecify.annotations.NullMarked;
