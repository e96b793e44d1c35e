package dev.galena.lake.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.lake.testing.S3Server;
import dev.galena.model.RemoteUri;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.RemoteFileSystem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Opens file systems on a test's endpoint, and closes them afterwards. */
final class TestClients implements AutoCloseable {
    private final String endpoint;
    private final List<S3Clients> opened = new ArrayList<>();

    TestClients(String endpoint) {
        this.endpoint = endpoint;
    }

    RemoteFileSystem open() {
        return open(S3Server.BUCKET, Map.of(), () -> {});
    }

    /** The settings are S3A's, without their prefix. */
    RemoteFileSystem open(String bucket, Map<String, String> settings, Runnable whileWaiting) {
        Map<String, String> conf = new HashMap<>();
        List.of(
                        Map.of(
                                "endpoint",
                                endpoint,
                                "path.style.access",
                                "true",
                                "access.key",
                                S3Server.ACCESS,
                                "secret.key",
                                S3Server.SECRET,
                                "multipart.size",
                                "5M"),
                        settings)
                .forEach(some -> some.forEach((name, value) -> conf.put("spark.hadoop.fs.s3a." + name, value)));
        S3Clients clients = new S3Clients(HadoopSettings.read(Map.of(), conf));
        opened.add(clients);
        return clients.fileSystem(new RemoteUri("s3", bucket, ""), whileWaiting).orElseThrow();
    }

    static void assertFails(ErrorCode code, Runnable work, String... words) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        GalenaException.class,
                        fault -> assertThat(fault.code()).as(fault.getMessage()).isEqualTo(code))
                .hasMessageContainingAll(words)
                .satisfies(fault -> assertThat(org.assertj.core.util.Throwables.getStackTrace(fault))
                        .doesNotContain(S3Server.SECRET, S3Server.ACCESS));
    }

    @Override
    public void close() {
        opened.forEach(S3Clients::close);
    }
}
