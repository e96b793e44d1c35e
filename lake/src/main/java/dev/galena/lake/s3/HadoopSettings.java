package dev.galena.lake.s3;

import dev.galena.cluster.RpcServer;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Hadoop's settings, gathered from the places and in the order that a Spark JVM would take them. */
final class HadoopSettings {
    private static final String SPARK_PREFIX = "spark.hadoop.";
    private static final Map<String, String> FROM_ENVIRONMENT = Map.of(
            "AWS_ACCESS_KEY_ID", "fs.s3a.access.key",
            "AWS_SECRET_ACCESS_KEY", "fs.s3a.secret.key",
            "AWS_SESSION_TOKEN", "fs.s3a.session.token");
    /** A line of spark-env.sh that may give Spark settings or credentials that this process cannot see. */
    private static final Pattern HIDDEN_SETTING =
            Pattern.compile("(?m)^[^#\\n]*\\b(\\w+_CONF_DIR|SPARK_DIST_CLASSPATH|AWS_\\w+|HADOOP_CREDSTORE_PASSWORD)=");

    private final Configuration hadoop;
    private final boolean complete;

    private HadoopSettings(Configuration hadoop, boolean complete) {
        this.hadoop = hadoop;
        this.complete = complete;
    }

    static HadoopSettings read(Map<String, String> environment, Map<String, String> sparkConf) {
        Optional<String> sparkFolder = variable(environment, "SPARK_CONF_DIR")
                .or(() -> variable(environment, "SPARK_HOME").map(home -> home + "/conf"));
        try {
            Map<String, String> spark = properties(find(sparkFolder.stream().toList(), "spark-defaults.conf"));
            spark.putAll(sparkConf);
            List<String> classPath = Stream.concat(
                            Stream.of(spark.getOrDefault("spark.driver.extraClassPath", ""), sparkFolder.orElse("")),
                            Stream.of("HADOOP_CONF_DIR", "YARN_CONF_DIR", "SPARK_DIST_CLASSPATH")
                                    .map(name -> environment.getOrDefault(name, "")))
                    .flatMap(folders -> Stream.of(folders.split(File.pathSeparator, -1)))
                    .filter(folder -> !folder.isEmpty() && !folder.endsWith("*"))
                    .toList();
            Configuration hadoop = site(classPath, "core-site.xml");
            addEnvironment(environment, hadoop);
            site(classPath, "hive-site.xml").forEach(entry -> hadoop.set(entry.getKey(), entry.getValue()));
            spark.forEach((key, value) -> {
                if (key.startsWith(SPARK_PREFIX)) {
                    hadoop.set(key.substring(SPARK_PREFIX.length()), value);
                }
            });
            Optional<Path> script = find(sparkFolder.stream().toList(), "spark-env.sh");
            return new HadoopSettings(
                    hadoop,
                    script.isEmpty()
                            || !HIDDEN_SETTING
                                    .matcher(Files.readString(script.get(), StandardCharsets.ISO_8859_1))
                                    .find());
        } catch (IOException | IllegalArgumentException fault) {
            throw unreadable("Spark's settings in " + sparkFolder.orElse("galena.yaml"), fault);
        }
    }

    /** Absent if only Hadoop's own file system can honour the bucket's settings. */
    Optional<BucketSettings> forBucket(String scheme, String bucket) {
        return complete ? BucketSettings.of(hadoop, scheme, bucket) : Optional.empty();
    }

    private static void addEnvironment(Map<String, String> environment, Configuration hadoop) {
        if (variable(environment, "AWS_ACCESS_KEY_ID").isPresent()
                && variable(environment, "AWS_SECRET_ACCESS_KEY").isPresent()) {
            FROM_ENVIRONMENT.forEach((name, key) -> hadoop.set(key, environment.getOrDefault(name, "")));
        }
        variable(environment, "AWS_ENDPOINT_URL_S3")
                .or(() -> variable(environment, "AWS_ENDPOINT_URL"))
                .ifPresent(endpoint -> hadoop.set("fs.s3a.endpoint", endpoint));
    }

    private static Optional<String> variable(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    private static Optional<Path> find(List<String> folders, String name) {
        return folders.stream()
                .map(folder -> Path.of(folder, name))
                .filter(Files::exists)
                .findFirst();
    }

    private static Map<String, String> properties(Optional<Path> file) throws IOException {
        Properties properties = new Properties();
        if (file.isPresent()) {
            try (Reader text = Files.newBufferedReader(file.get())) {
                properties.load(text);
            }
        }
        Map<String, String> values = new HashMap<>();
        properties.forEach(
                (key, value) -> values.put(key.toString(), value.toString().strip()));
        return values;
    }

    /** The settings of the first file with this name, without Hadoop's defaults. */
    private static Configuration site(List<String> folders, String name) {
        Configuration settings = new Configuration(false);
        find(folders, name).ifPresent(file -> {
            try {
                settings.addResource(file.toUri().toURL());
                // This parses the file, so that an error can name it.
                settings.size();
            } catch (IOException | RuntimeException fault) {
                throw unreadable(file.toString(), fault);
            }
        });
        return settings;
    }

    static GalenaException unreadable(String what, Exception fault) {
        return new GalenaException(ErrorCode.CLUSTER, "Cannot read " + what + ": " + RpcServer.describe(fault), fault);
    }
}
