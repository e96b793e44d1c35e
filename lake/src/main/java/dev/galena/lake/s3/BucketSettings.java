package dev.galena.lake.s3;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** The settings of Hadoop's S3A for one bucket: its own {@code fs.s3a.bucket.NAME.} keys over the general ones. */
final class BucketSettings {
    private static final String PREFIX = "fs.s3a.";
    private static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";
    private static final String KEY_STORES = "hadoop.security.credential.provider.path";
    private static final long LEAST_PART_BYTES = 5L << 20;
    private static final long DEFAULT_PART_BYTES = 64L << 20;

    private static final List<String> HONOURED = List.of(
            "access.key",
            "secret.key",
            "session.token",
            "aws.credentials.provider",
            "security.credential.provider.path",
            "endpoint",
            "endpoint.region",
            "path.style.access",
            "connection.ssl.enabled",
            "multipart.size",
            "impl");
    /** Settings that only tune S3A. Any setting that is in neither list might decide who can read a file, or how. */
    private static final Pattern TUNING = Pattern.compile(
            "(analytics|attempts|block|buffer|committer|connection|directory|downgrade|executor|experimental|fast|impl"
                    + "|input|max|multipart|paging|performance|prefetch|readahead|retry|select|socket|threads|user|vectored)\\..*");
    /** Hadoop looks for these in credential providers too. */
    private static final List<String> ENCRYPTION = List.of("encryption.algorithm", "server-side-encryption-algorithm");

    private static final Pattern REGION_IN_HOST =
            Pattern.compile("[.-]([a-z]{2}(?:-gov)?-[a-z]+-\\d+)\\.(?:vpce\\.)?amazonaws\\.com");

    private final String bucket;
    private final String ownPrefix;
    private final Configuration hadoop;
    /** By name without the prefix. */
    private final Map<String, String> values = new HashMap<>();

    private BucketSettings(Configuration general, String bucket) {
        this.bucket = bucket;
        ownPrefix = PREFIX + "bucket." + bucket + ".";
        hadoop = new Configuration(general);
        values.putAll(hadoop.getPropsWithPrefix(PREFIX));
        values.keySet().removeIf(name -> name.startsWith("bucket."));
        values.putAll(hadoop.getPropsWithPrefix(ownPrefix));
        values.values().removeIf(String::isBlank);
        value("security.credential.provider.path")
                .ifPresent(stores -> hadoop.set(KEY_STORES, stores + "," + hadoop.get(KEY_STORES, "")));
    }

    /** Absent if only Hadoop's own file system can honour the settings. */
    static Optional<BucketSettings> of(Configuration hadoop, String scheme, String bucket) {
        return Optional.of(new BucketSettings(hadoop, bucket)).filter(settings -> settings.suitSdk(scheme));
    }

    private boolean suitSdk(String scheme) {
        return hadoop.getTrimmed("fs." + scheme + ".impl", S3A).equals(S3A)
                && values.keySet().stream()
                        .allMatch(name ->
                                HONOURED.contains(name) || TUNING.matcher(name).matches())
                && credentialProviders().stream().allMatch(S3Credentials::isKnown)
                && Stream.of(hadoop.getTrimmedStrings(KEY_STORES))
                        .allMatch(store -> store.matches("|(local)?jceks://file/.*"))
                && ENCRYPTION.stream()
                        .flatMap(name -> Stream.of(ownPrefix + PREFIX + name, ownPrefix + name, PREFIX + name))
                        .allMatch(key -> secret(key).isEmpty());
    }

    String bucket() {
        return bucket;
    }

    /** Absent for Amazon's own choice by region. */
    Optional<URI> endpoint() {
        String scheme = value("connection.ssl.enabled").orElse("").equalsIgnoreCase("false") ? "http://" : "https://";
        return value("endpoint")
                .filter(endpoint -> !endpoint.matches("(https://)?s3\\.amazonaws\\.com/?"))
                .map(endpoint -> endpoint.contains("://") ? endpoint : scheme + endpoint)
                .map(BucketSettings::parseEndpoint);
    }

    private static URI parseEndpoint(String text) {
        // The text is not shown, since it might hold a password.
        if (!text.matches("https?://([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
            throw new GalenaException(
                    ErrorCode.CLUSTER,
                    "The S3 endpoint must be a URL such as https://s3.example.com:9000. Correct it under `remote.s3`,"
                            + " in fs.s3a.endpoint or in AWS_ENDPOINT_URL.");
        }
        return URI.create(text);
    }

    /** Absent if neither a setting nor the endpoint's name gives it. */
    Optional<String> region() {
        return value("endpoint.region")
                .filter(region -> !region.matches("sdk|ec2"))
                .or(() -> value("endpoint")
                        .flatMap(host -> REGION_IN_HOST.matcher(host).results().findFirst())
                        .map(match -> match.group(1)));
    }

    boolean pathStyle() {
        return Boolean.parseBoolean(value("path.style.access").orElse(""));
    }

    /** A larger file is uploaded in parts of this size. */
    long partBytes() {
        String key = hadoop.get(ownPrefix + "multipart.size") == null ? PREFIX : ownPrefix;
        try {
            return Math.max(LEAST_PART_BYTES, hadoop.getLongBytes(key + "multipart.size", DEFAULT_PART_BYTES));
        } catch (IllegalArgumentException fault) {
            throw HadoopSettings.unreadable(key + "multipart.size", fault);
        }
    }

    /** The names of the classes that are to supply credentials; none if they are left to the default. */
    List<String> credentialProviders() {
        return value("aws.credentials.provider").stream()
                .flatMap(names -> Stream.of(names.split("[,\\s]+")))
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** A session token counts only beside the access key that it belongs to. */
    Optional<AwsCredentials> keys() {
        for (String prefix : List.of(ownPrefix + PREFIX, ownPrefix, PREFIX)) {
            Optional<String> access = secret(prefix + "access.key");
            Optional<String> secret = secret(prefix + "secret.key").or(() -> secret(PREFIX + "secret.key"));
            if (access.isPresent() && secret.isPresent()) {
                return Optional.of(secret(prefix + "session.token")
                        .<AwsCredentials>map(token -> AwsSessionCredentials.create(access.get(), secret.get(), token))
                        .orElseGet(() -> AwsBasicCredentials.create(access.get(), secret.get())));
            }
        }
        return Optional.empty();
    }

    private Optional<String> value(String name) {
        return Optional.ofNullable(values.get(name)).map(String::strip);
    }

    /** From a credential provider, or else from the settings. */
    private Optional<String> secret(String key) {
        try {
            return Optional.ofNullable(hadoop.getPassword(key))
                    .map(secret -> new String(secret).strip())
                    .filter(secret -> !secret.isEmpty());
        } catch (IOException fault) {
            throw HadoopSettings.unreadable("the credential provider " + hadoop.get(KEY_STORES), fault);
        }
    }
}
