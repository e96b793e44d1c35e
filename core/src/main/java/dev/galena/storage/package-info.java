/**
 * Files behind one interface, {@link dev.galena.storage.FileSystem}: on this machine, and on HDFS or S3.
 * Also the cache of remote files, and the operations on local files that other packages share.
 */
@NullMarked
package dev.galena.storage;

import org.jspecify.annotations.NullMarked;
