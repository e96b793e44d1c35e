/** Starts the Spark JVM, sends it requests, and runs tasks on its executors. */
@NullMarked
package dev.galena.cluster;

import org.jspecify.annotations.NullMarked;
