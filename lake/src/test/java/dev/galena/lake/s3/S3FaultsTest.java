package dev.galena.lake.s3;

import static dev.galena.lake.s3.TestClients.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.engine.Cancellation;
import dev.galena.lake.testing.S3Server;
import dev.galena.lake.testing.SharedS3Server;
import dev.galena.sql.ErrorCode;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

@Tag("sources")
@ExtendWith(SharedS3Server.class)
class S3FaultsTest {
    private final String key = UUID.randomUUID() + "/a";
    private final String uri = "s3://lake/" + key;
    private final String parent = uri.substring(0, uri.length() - 2);
    private final S3Server server;
    private final FaultyProxy proxy;
    private final TestClients clients;
    private final RemoteFileSystem files;

    @TempDir
    Path folder;

    S3FaultsTest(S3Server server) throws IOException {
        this.server = server;
        proxy = new FaultyProxy(server.port());
        clients = new TestClients(proxy.endpoint());
        files = clients.open();
    }

    @AfterEach
    void close() throws IOException {
        clients.close();
        proxy.close();
    }

    private Path noise(int bytes) throws IOException {
        byte[] content = new byte[bytes];
        new Random(bytes).nextBytes(content);
        return Files.write(folder.resolve("noise"), content);
    }

    private Path download(RemoteFileSystem from) {
        from.download(Map.of(folder.resolve("copy").toString(), RemoteFile.Listed.unversioned(uri, 0)));
        return folder.resolve("copy");
    }

    @Test
    void retriesAListingThatFailsOrIsCutOff() throws IOException {
        server.put(noise(1), key);
        proxy.spoil("list-type", 1, FaultyProxy.error(500, "InternalError", ""));
        proxy.spoil("list-type", 1, FaultyProxy.error(503, "SlowDown", ""));
        proxy.spoil("list-type", 1, FaultyProxy.cut());
        proxy.spoil("list-type", 1, FaultyProxy.reply(200, "<ListBucketResult><IsTruncated>false</IsTruncated><Cont"));
        proxy.spoil("list-type", 1, exchange -> {});

        assertThat(files.listRecursively(parent).orElseThrow().files())
                .extracting(RemoteFile::uri)
                .containsExactly(uri);
        assertThat(proxy.requests()).hasSize(6);
    }

    @Test
    void neverTakesPartOfAListingForAllOfIt() {
        for (String answer : List.of(
                "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>", "<html>Sign in</html>", "")) {
            proxy.spoil("list-type", 1, FaultyProxy.reply(200, answer));
            assertFails(ErrorCode.CLUSTER, () -> files.listRecursively(parent), "not a complete listing");
        }
    }

    @Test
    void resumesADownloadHoweverOftenItIsCut() throws IOException {
        Path original = noise(300_000);
        server.put(original, key);
        proxy.spoil("GET", 10, FaultyProxy.cut());

        assertThat(download(files)).hasSameBinaryContentAs(original);
        assertThat(proxy.requests()).hasSize(11).element(1).asString().contains("bytes=150000-299999");
    }

    @Test
    void neverJoinsTwoVersionsOrTheWrongParts() throws IOException {
        server.put(noise(1000), key);
        proxy.spoil("GET", 1, exchange -> {
            FaultyProxy.cut().answer(exchange);
            server.client().putObject(put -> put.bucket("lake").key(key), RequestBody.fromString("x".repeat(1000)));
        });
        assertFails(ErrorCode.SOURCE_CHANGING, () -> download(files), uri);

        proxy.spoil("GET", 1, FaultyProxy.cut());
        proxy.spoil("GET", 1, FaultyProxy.reply(200, "x".repeat(1000)));
        assertFails(ErrorCode.CLUSTER, () -> download(files), "did not send the part");
    }

    @Test
    void uploadsALargeFileInPartsAndRepeatsOnlyThoseThatFail() throws IOException {
        Path original = noise(11 << 20);
        proxy.spoil("partNumber=2", 1, FaultyProxy.error(500, "InternalError", ""));
        proxy.spoil("partNumber=2", 1, exchange -> {});

        RemoteFile.Listed written =
                files.upload(Map.of(original.toString(), uri)).get(original.toString());

        assertThat(proxy.requests())
                .filteredOn(request -> request.contains("partNumber"))
                .hasSize(5);
        assertThat(files.listRecursively(parent).orElseThrow().files()).containsExactly(written);
        files.download(Map.of(folder.resolve("copy").toString(), written));
        assertThat(Files.mismatch(original, folder.resolve("copy"))).isEqualTo(-1);
    }

    @Test
    void cancelsRequestsThatHangAndLeavesNoUpload() throws IOException, InterruptedException {
        Path original = noise(6 << 20);
        proxy.spoil("list-type", 1, FaultyProxy.Exchange::stall);
        assertCancels(stoppable -> stoppable.names(parent));

        proxy.spoil("partNumber=2", 1, FaultyProxy.Exchange::stall);
        assertCancels(stoppable -> stoppable.upload(Map.of(original.toString(), uri)));
        assertThat(proxy.requests()).last().asString().matches("(?s)DELETE \\S+uploadId.*");
        assertThat(server.keys(key)).isEmpty();

        server.put(noise(1000), key);
        proxy.spoil("GET", 1, exchange -> {
            FaultyProxy.cut().answer(exchange);
            exchange.stall();
        });
        assertCancels(this::download);
    }

    private void assertCancels(Consumer<RemoteFileSystem> work) throws InterruptedException {
        Cancellation cancellation = new Cancellation();
        RemoteFileSystem stoppable = clients.open("lake", Map.of(), () -> {
            if (proxy.stalled.tryAcquire()) {
                cancellation.cancel();
            }
            cancellation.check();
        });
        assertFails(ErrorCode.CANCELLED, () -> work.accept(stoppable), "Cancelled");
        // Before the SDK's own timeout of 30 s would close it.
        assertThat(proxy.abandoned.tryAcquire(15, TimeUnit.SECONDS))
                .as("the connection is closed")
                .isTrue();
    }

    @Test
    void explainsRefusalsWithoutTheCredentials() {
        proxy.spoil(
                "",
                1,
                FaultyProxy.error(400, "AuthorizationHeaderMalformed", "expecting eu-west-1 from " + S3Server.ACCESS));
        assertFails(
                ErrorCode.CLUSTER, () -> files.names(parent), "Cannot list " + parent, "expecting eu-west-1 from ***");

        proxy.spoil("", 2, FaultyProxy.error(403, "AccessDenied", ""));
        assertFails(ErrorCode.CLUSTER, () -> files.listRecursively(parent), "403 AccessDenied", "credentials allow");
        assertThat(files.existing(List.of(parent))).isEmpty();

        // A gateway's own 404 says nothing of the file, so it must not count as damage.
        proxy.spoil("", 1, FaultyProxy.reply(404, "No route"));
        assertFails(ErrorCode.CLUSTER, () -> files.checksum(uri), "404");
    }

    @Test
    void givesUpOnAServerThatNeverAnswers() {
        proxy.spoil("", Integer.MAX_VALUE, exchange -> {});
        assertFails(ErrorCode.CLUSTER, () -> files.names(parent), "no complete answer came from " + proxy.endpoint());
        assertThat(proxy.requests()).hasSize(7);
    }

    @Test
    void losesARaceForANewFileAndCopesWithoutConditionalWrites() {
        proxy.spoil("PUT", 1, exchange -> {
            server.client().putObject(put -> put.bucket("lake").key(key), RequestBody.fromString("first"));
            exchange.send(exchange.forward());
        });
        assertThat(files.createIfAbsent(uri, "second")).isEqualTo("first");

        proxy.spoil("PUT", 1, FaultyProxy.error(501, "NotImplemented", ""));
        assertThat(files.createIfAbsent(uri + "2", "only")).isEqualTo("only");
    }

    @Test
    void reportsAFileThatABatchCouldNotDelete() throws IOException {
        server.put(noise(1), key);
        proxy.spoil(
                "POST",
                1,
                FaultyProxy.reply(200, "<DeleteResult><Error><Key>" + key + "</Key></Error></DeleteResult>"));
        proxy.spoil("DELETE .*/a ", 1, FaultyProxy.error(403, "AccessDenied", ""));
        assertFails(ErrorCode.CLUSTER, () -> files.delete(List.of(parent)), "Cannot delete", "AccessDenied");
    }
}
