package dev.galena.lake.s3;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;

/** A bucket's credentials: the keys in Hadoop's settings, and else the SDK's default chain. Thread-safe. */
final class S3Credentials implements AwsCredentialsProvider, AutoCloseable {
    private static final String S3A = "org.apache.hadoop.fs.s3a.";
    private static final String SDK = "software.amazon.awssdk.auth.credentials.";
    private static final String OLD_SDK = "com.amazonaws.auth.";
    private static final List<String> DEFAULT =
            List.of(S3A + "SimpleAWSCredentialsProvider", SDK + "DefaultCredentialsProvider");

    /** What stands here for each class that {@code fs.s3a.aws.credentials.provider} may name. */
    private static final Map<String, Function<BucketSettings, Stream<AwsCredentialsProvider>>> PROVIDERS = Map.of(
            S3A + "SimpleAWSCredentialsProvider", S3Credentials::keys,
            S3A + "TemporaryAWSCredentialsProvider", S3Credentials::keys,
            S3A + "AnonymousAWSCredentialsProvider", any -> Stream.of(AnonymousCredentialsProvider.create()),
            S3A + "auth.IAMInstanceCredentialsProvider", any -> role(),
            SDK + "EnvironmentVariableCredentialsProvider", any -> environment(),
            OLD_SDK + "EnvironmentVariableCredentialsProvider", any -> environment(),
            SDK + "DefaultCredentialsProvider", any -> defaultChain(),
            OLD_SDK + "DefaultAWSCredentialsProviderChain", any -> defaultChain());

    private final Optional<AwsCredentialsProviderChain> chain;
    private volatile Optional<AwsCredentials> latest = Optional.empty();

    /** No provider has credentials. */
    static final class MissingException extends RuntimeException {
        private static final long serialVersionUID = 1;

        MissingException(String details) {
            super(details);
        }
    }

    S3Credentials(BucketSettings settings) {
        List<String> names = settings.credentialProviders();
        List<AwsCredentialsProvider> providers = (names.isEmpty() ? DEFAULT : names)
                .stream()
                        .flatMap(name ->
                                Objects.requireNonNull(PROVIDERS.get(name)).apply(settings))
                        .toList();
        chain = providers.isEmpty()
                ? Optional.empty()
                : Optional.of(AwsCredentialsProviderChain.builder()
                        .credentialsProviders(providers)
                        .build());
    }

    static boolean isKnown(String provider) {
        return PROVIDERS.containsKey(provider);
    }

    private static Stream<AwsCredentialsProvider> keys(BucketSettings settings) {
        return settings.keys().stream().map(StaticCredentialsProvider::create);
    }

    private static Stream<AwsCredentialsProvider> role() {
        return Stream.of(ContainerCredentialsProvider.create(), InstanceProfileCredentialsProvider.create());
    }

    private static Stream<AwsCredentialsProvider> environment() {
        return Stream.of(EnvironmentVariableCredentialsProvider.create());
    }

    private static Stream<AwsCredentialsProvider> defaultChain() {
        return Stream.of(DefaultCredentialsProvider.builder().build());
    }

    @Override
    public AwsCredentials resolveCredentials() {
        try {
            AwsCredentials found = chain.orElseThrow(() ->
                            new MissingException("fs.s3a.aws.credentials.provider asks for keys, and none are set"))
                    .resolveCredentials();
            latest = Optional.of(found);
            return found;
        } catch (SdkException fault) {
            throw new MissingException(String.valueOf(fault.getMessage()));
        }
    }

    /** Hides the credentials that are in use, which a server may repeat in an error. */
    String redact(String text) {
        return latest.stream()
                .flatMap(keys -> Stream.of(
                        keys instanceof AwsSessionCredentials session ? session.sessionToken() : null,
                        keys.secretAccessKey(),
                        keys.accessKeyId()))
                .filter(Objects::nonNull)
                .reduce(text, (redacted, secret) -> redacted.replace(secret, "***"));
    }

    @Override
    public void close() {
        chain.ifPresent(AwsCredentialsProviderChain::close);
    }
}
