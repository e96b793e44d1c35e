package dev.galena.lake.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketAlreadyOwnedByYouException;

/** SeaweedFS's S3 server on the loopback address, with one empty bucket. The build puts its keys in the environment. */
public final class S3Server implements AutoCloseable {
    public static final String ACCESS = "galena-test-access";
    public static final String SECRET = "galena-test-secret";
    public static final String BUCKET = "lake";
    public static final String REGION = "us-east-1";
    private static final String HOST = "127.0.0.1";

    private final Set<Integer> ports = new HashSet<>();
    private final int port = freePort();
    private final Process process;
    private final S3Client client;

    /** Skips the test where the server is not installed, except in CI. */
    public static void requireInstalled() {
        Assumptions.assumeTrue(isInstalled() || System.getenv("CI") != null, "SeaweedFS's weed is not on the PATH");
        assertThat(isInstalled()).as("SeaweedFS's weed is on the PATH").isTrue();
    }

    public static boolean isInstalled() {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, "weed")));
    }

    /** Starts a server with its data and log in a folder, and waits until it stores files. */
    public S3Server(Path folder) throws IOException {
        requireInstalled();
        Path data = Files.createDirectories(folder).toAbsolutePath();
        Path users = Files.writeString(data.resolve("users.json"), """
            {"identities": [{"name": "test", "credentials": [{"accessKey": "%s", "secretKey": "%s"}],
                             "actions": ["Admin", "Read", "Write", "List"]}]}""".formatted(ACCESS, SECRET));
        List<String> command = new ArrayList<>(List.of(
                "weed",
                "server",
                "-dir=" + data,
                "-ip=" + HOST,
                "-ip.bind=" + HOST,
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=50",
                "-volume.minFreeSpace=0",
                "-s3",
                "-s3.config=" + users,
                "-s3.port=" + port,
                "-s3.port.iceberg=0"));
        Stream.of(
                        "master.port",
                        "master.port.grpc",
                        "volume.port",
                        "volume.port.grpc",
                        "filer.port",
                        "filer.port.grpc",
                        "s3.port.grpc")
                .forEach(name -> command.add("-" + name + "=" + freePort()));
        client = S3Client.builder()
                .httpClientBuilder(Apache5HttpClient.builder())
                .endpointOverride(URI.create(endpoint()))
                .forcePathStyle(true)
                .region(Region.of(REGION))
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS, SECRET)))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .build();
        process = new ProcessBuilder(command)
                .directory(data.toFile())
                .redirectErrorStream(true)
                .redirectOutput(data.resolve("weed.log").toFile())
                .start();
        awaitBucket();
    }

    private void awaitBucket() {
        long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(3);
        while (true) {
            try {
                client.createBucket(request -> request.bucket(BUCKET));
                return;
            } catch (BucketAlreadyOwnedByYouException created) {
                return;
            } catch (SdkException notYet) {
                if (!process.isAlive() || System.nanoTime() > end) {
                    close();
                    throw notYet;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
        }
    }

    public int port() {
        return port;
    }

    public String endpoint() {
        return "http://" + HOST + ":" + port;
    }

    /** The lines of galena.yaml that lead Galena and Spark to this server. */
    public String settings() {
        return """
            spark:
              conf:
                spark.hadoop.fs.s3a.endpoint: %s
                spark.hadoop.fs.s3a.endpoint.region: %s
                spark.hadoop.fs.s3a.path.style.access: true
            """.formatted(endpoint(), REGION);
    }

    /** A client that is independent of Galena's. */
    public S3Client client() {
        return client;
    }

    /** Copies a file to a key of the bucket, or a folder's files to keys below it. */
    public void put(Path local, String key) throws IOException {
        try (Stream<Path> all = Files.walk(local)) {
            all.filter(Files::isRegularFile)
                    .forEach(file -> client.putObject(
                            request -> request.bucket(BUCKET)
                                    .key(file.equals(local) ? key : key + "/" + local.relativize(file)),
                            RequestBody.fromFile(file)));
        }
    }

    /** The keys that start with a prefix. */
    public List<String> keys(String prefix) {
        return client.listObjectsV2Paginator(request -> request.bucket(BUCKET).prefix(prefix)).contents().stream()
                .map(object -> object.key())
                .toList();
    }

    private int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getByName(HOST))) {
            return ports.add(socket.getLocalPort()) ? socket.getLocalPort() : freePort();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    @Override
    public void close() {
        client.close();
        process.destroyForcibly().onExit().join();
    }
}
