package dev.galena.lake.s3;

import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** One bucket, with the SDK's client for its settings. Thread-safe. */
final class Bucket implements AutoCloseable {
    private static final int DEFAULT_ATTEMPTS = 7;

    private final String name;
    private final long partBytes;
    private final int attempts = SdkSystemSetting.AWS_MAX_ATTEMPTS
            .getStringValue()
            .filter(number -> number.matches("[1-9]\\d{0,3}"))
            .map(Integer::parseInt)
            .orElse(DEFAULT_ATTEMPTS);
    private final S3Credentials credentials;
    private final S3Errors errors;
    private final S3Client client;

    /** Work on one key. */
    interface Work<T> {
        T run(String key) throws IOException;
    }

    Bucket(BucketSettings settings, SdkHttpClient http) {
        Optional<URI> endpoint = settings.endpoint();
        name = settings.bucket();
        partBytes = settings.partBytes();
        credentials = new S3Credentials(settings);
        errors = new S3Errors(endpoint.map(URI::toString).orElse("S3"), credentials);
        S3ClientBuilder builder = S3Client.builder()
                .httpClient(http)
                .credentialsProvider(credentials)
                .forcePathStyle(settings.pathStyle())
                .crossRegionAccessEnabled(endpoint.isEmpty())
                // Many servers other than Amazon's lack the newer checksums and chunked uploads.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .addPlugin(LegacyMd5Plugin.create())
                .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
                .overrideConfiguration(configuration ->
                        configuration.retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(attempts)
                                .circuitBreakerEnabled(false)
                                .retryOnException(Bucket::isCutOff)
                                .build()));
        endpoint.ifPresent(builder::endpointOverride);
        try {
            client = builder.region(settings.region().map(Region::of).orElseGet(() -> defaultRegion(endpoint)))
                    .build();
        } catch (SdkException | IllegalArgumentException | IllegalStateException fault) {
            throw errors.failure("open", "the bucket " + name, fault);
        }
    }

    /** The region of the machine is of no use for another endpoint, and asking for it takes seconds outside EC2. */
    private static Region defaultRegion(Optional<URI> endpoint) {
        AwsRegionProvider chain = endpoint.isEmpty()
                ? new DefaultAwsRegionProviderChain()
                : new AwsRegionProviderChain(new SystemSettingsRegionProvider(), new AwsProfileRegionProvider());
        try {
            return chain.getRegion();
        } catch (SdkClientException unset) {
            // S3 redirects from there to the bucket's region.
            return Region.US_EAST_1;
        }
    }

    /** The SDK does not retry an answer that ends within its XML. */
    private static boolean isCutOff(Throwable fault) {
        return Stream.iterate(fault, Objects::nonNull, Throwable::getCause)
                .anyMatch(XMLStreamException.class::isInstance);
    }

    static boolean hasStatus(SdkServiceException fault, Integer... statuses) {
        return List.of(statuses).contains(fault.statusCode());
    }

    /** The version that Hadoop's S3A gives the same object, so that either accepts the other's listing. */
    static String version(long bytes, @Nullable String etag, @Nullable Instant modified) {
        if (etag != null && !etag.isEmpty()) {
            return bytes + "-" + etag.replace("\"", "");
        }
        return bytes + "-" + (modified == null ? 0 : modified.toEpochMilli());
    }

    String name() {
        return name;
    }

    S3Client client() {
        return client;
    }

    long partBytes() {
        return partBytes;
    }

    /** How often a request is tried before it fails. */
    int attempts() {
        return attempts;
    }

    /** Runs work on the key of a URI. If it fails, the error says that the action on that URI did. */
    <T> T withKey(String uri, String action, Work<T> work) {
        int start = uri.indexOf("://") + "://".length();
        if (!uri.startsWith(name, start) || !(uri + "/").startsWith("/", start + name.length())) {
            throw new IllegalArgumentException(uri + " is not in the bucket " + name);
        }
        try {
            return work.run(uri.substring(start + name.length()).replaceAll("^/|/+$", ""));
        } catch (GalenaException fault) {
            throw fault;
        } catch (IOException | RuntimeException fault) {
            throw errors.failure(action, uri, fault);
        }
    }

    /** What the keys in a folder start with. */
    static String prefix(String folderKey) {
        return folderKey.isEmpty() ? "" : folderKey + "/";
    }

    ListObjectsV2Request.Builder listing(String folderKey) {
        return ListObjectsV2Request.builder().bucket(name).prefix(prefix(folderKey));
    }

    /** Fetches each page when it is needed. Unlike the SDK's paginator, it fails if a listing cannot be continued. */
    Stream<ListObjectsV2Response> pages(ListObjectsV2Request.Builder request) {
        return Stream.iterate(client.listObjectsV2(request.build()), Objects::nonNull, page -> {
            if (page.isTruncated() != null && !page.isTruncated()) {
                return null;
            }
            String token = page.nextContinuationToken();
            if (token == null || token.isEmpty() || token.equals(request.build().continuationToken())) {
                throw new IllegalStateException("the server's answer is not a complete listing");
            }
            return client.listObjectsV2(request.continuationToken(token).build());
        });
    }

    @Override
    public void close() {
        try (credentials) {
            client.close();
        }
    }
}
