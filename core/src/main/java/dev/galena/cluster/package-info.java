/**
 * Starts the Spark JVM and sends it {@link dev.galena.cluster.SparkRequest requests}: for remote files, for Hive, and
 * to run tasks on executors. Other packages start at {@link dev.galena.cluster.ClusterAccess}.
 */
@NullMarked
package dev.galena.cluster;

import org.jspecify.annotations.NullMarked;
