/**
 * The code that runs in the Spark JVM: the Spark application, Hadoop's file systems and Hive.
 * It implements {@link dev.galena.cluster.ClusterBackend}, and only Galena itself starts it.
 */
@NullMarked
package dev.galena.spark;

import org.jspecify.annotations.NullMarked;
