/** Files on S3, through the AWS SDK in Galena's own process. It follows Hadoop's settings, as Spark's executors do. */
@NullMarked
package dev.galena.lake.s3;

import org.jspecify.annotations.NullMarked;
