package dev.galena.spark;

import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;

/** Makes Hadoop's S3A accept the URIs and find the credentials that Galena's own process does. */
final class S3Defaults {
    static final String FILE_SYSTEM = "org.apache.hadoop.fs.s3a.S3AFileSystem";
    /** Hadoop's own list lacks profiles and web identities. */
    private static final String PROVIDERS = "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider,"
            + "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,"
            + "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider";

    private S3Defaults() {}

    /** Adds to both what the user has not set. Executors get the settings from Spark's. */
    static void apply(SparkConf spark, Configuration hadoop) {
        setDefault(spark, hadoop, "fs.s3.impl", FILE_SYSTEM);
        setDefault(spark, hadoop, "fs.s3a.aws.credentials.provider", PROVIDERS);
    }

    private static void setDefault(SparkConf spark, Configuration hadoop, String key, String value) {
        List<String> sources = List.of(Objects.requireNonNullElse(hadoop.getPropertySources(key), new String[0]));
        if (List.of("core-default.xml").containsAll(sources)) {
            spark.set("spark.hadoop." + key, value);
            hadoop.set(key, value);
        }
    }
}
