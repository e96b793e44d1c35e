package dev.galena.lake.s3;

import static dev.galena.lake.s3.TestClients.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.S3Server;
import dev.galena.lake.testing.SharedS3Server;
import dev.galena.sql.ErrorCode;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileSystem;
import dev.galena.testing.FileSystemContract;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.core.sync.RequestBody;

@Tag("sources")
@ExtendWith(SharedS3Server.class)
class S3FileSystemTest extends FileSystemContract {
    private final String root = UUID.randomUUID().toString();
    private final S3Server server;
    private final TestClients clients;
    private final RemoteFileSystem files;

    S3FileSystemTest(S3Server server) {
        this.server = server;
        clients = new TestClients(server.endpoint());
        files = clients.open();
    }

    @AfterEach
    void close() {
        clients.close();
    }

    @Override
    protected RemoteFileSystem fileSystem() {
        return files;
    }

    @Override
    protected String location(String relative) {
        return "s3://lake/" + root + (relative.isEmpty() ? "" : "/" + relative);
    }

    @Override
    protected void write(String relative, String text) {
        server.client().putObject(put -> put.bucket("lake").key(root + "/" + relative), RequestBody.fromString(text));
    }

    @Override
    protected void createFolder(String relative) {
        write(relative + "/", "");
    }

    private RemoteFile.Listed listed(String relative) {
        return files.listRecursively(location(relative)).orElseThrow().files().get(0);
    }

    private Path download(RemoteFile file) {
        files.download(Map.of(folder.resolve("new/copy").toString(), file));
        return folder.resolve("new/copy");
    }

    @Test
    void listsAndDeletesMoreThanAPageAndNothingBesideIt() {
        List<String> names =
                IntStream.range(0, 1010).mapToObj("%04d"::formatted).toList();
        names.parallelStream().forEach(name -> write("t/" + name, ""));
        write("t2/a", "kept");
        write("t.csv", "kept");
        write("t/old_$folder$", "");

        assertThat(files.listRecursively(location("t")).orElseThrow().files())
                .extracting(RemoteFile::uri)
                .isEqualTo(names.stream().map(name -> location("t/" + name)).toList());
        assertThat(files.names(location("t"))).isEqualTo(names);

        files.delete(List.of(location("t"), location("missing")));
        assertThat(server.keys(root)).containsExactlyInAnyOrder(root + "/t.csv", root + "/t2/a");
        assertThat(files.names(location(""))).containsExactlyInAnyOrder("t.csv", "t2");
        files.delete(List.of(location("t.csv")));
        assertThat(server.keys(root)).containsExactly(root + "/t2/a");
        assertFails(ErrorCode.CLUSTER, () -> files.delete(List.of("s3://lake/")), "a whole bucket");
    }

    @Test
    void keepsOddNamesAsTheyAre() {
        List<String> names = List.of("a b+c", "k=%2F/杭州", "q?x#y&z", "<&>'\"");
        names.forEach(name -> write("t/" + name, name));
        List<RemoteFile.Listed> found =
                files.listRecursively(location("t")).orElseThrow().files();

        assertThat(found).hasSameSizeAs(names);
        for (RemoteFile.Listed file : found) {
            assertThat(download(file))
                    .hasContent(file.uri().substring(location("t/").length()));
        }
    }

    @Test
    void downloadsOnlyTheListedVersion() {
        write("a", "one");
        RemoteFile.Listed first = listed("a");
        assertThat(first.version()).as("size and MD5").isEqualTo("3-f97c5d29941bfb1b2fdab0874906ab82");
        assertThat(listed("")).isEqualTo(first);
        assertThat(download(first)).hasContent("one");

        write("a", "two");
        assertFails(ErrorCode.SOURCE_CHANGING, () -> download(first), location("a"));
        assertThat(download(RemoteFile.Listed.unversioned(location("a"), 0))).hasContent("two");
        write("a", "");
        assertThat(download(listed("a"))).isEmptyFile();
        assertFails(ErrorCode.SOURCE_CHANGING, () -> download(RemoteFile.Listed.unversioned(location("b"), 0)), "/b");
    }

    @Test
    void checksSegmentFilesByTheirChecksums() {
        write("a", "123456789");
        assertThat(files.checksum(location("a"))).as("CRC-32C's check value").isEqualTo("e3069283");
        assertThat(files.checksum(location("b"))).isEmpty();
        assertThat(download(new RemoteFile.Stored(location("a"), 9, "e3069283")))
                .hasContent("123456789");
        assertFails(ErrorCode.STORAGE, () -> download(new RemoteFile.Stored(location("a"), 9, "0")), "its checksum");
        assertFails(ErrorCode.STORAGE, () -> download(new RemoteFile.Stored(location("b"), 9, "0")), "is missing");
    }

    @Test
    void downloadsShortAndLongFooters() throws IOException {
        String columns = IntStream.range(0, 1500).mapToObj(i -> i + " AS c" + i).collect(Collectors.joining(", "));
        try (Project project = new Project(folder)) {
            project.write("short.parquet", "SELECT hash(i) FROM range(20000) t(i)")
                    .write("long.parquet", "SELECT " + columns);
            for (String name : List.of("short.parquet", "long.parquet")) {
                server.put(folder.resolve(name), root + "/" + name);
                byte[] whole = Files.readAllBytes(folder.resolve(name));
                int length = java.nio.ByteBuffer.wrap(whole)
                        .order(java.nio.ByteOrder.LITTLE_ENDIAN)
                        .getInt(whole.length - 8);
                assertThat(length > 65_536).isEqualTo(name.startsWith("long"));
                for (RemoteFile.Listed file :
                        List.of(listed(name), RemoteFile.Listed.unversioned(location(name), whole.length))) {
                    byte[] stub = Files.readAllBytes(footer(file));
                    assertThat(Arrays.copyOfRange(stub, 4, stub.length))
                            .isEqualTo(Arrays.copyOfRange(whole, whole.length - 8 - length, whole.length));
                }
            }
        }
        RemoteFile.Listed before = listed("short.parquet");
        write("short.parquet", "this is not a Parquet file");
        assertThat(footer(listed("short.parquet"))).isEmptyFile();
        assertFails(ErrorCode.SOURCE_CHANGING, () -> footer(before), "short.parquet");
    }

    private Path footer(RemoteFile.Listed file) {
        files.downloadFooters(Map.of(folder.resolve("footer").toString(), file));
        return folder.resolve("footer");
    }

    @Test
    void createsAFileOnlyOnce() {
        assertThat(files.createIfAbsent(location("owner"), "杭州")).isEqualTo("杭州");
        assertThat(files.createIfAbsent(location("owner"), "other")).isEqualTo("杭州");
    }

    @Test
    void neverTakesAMissingBucketOrAWrongKeyForMissingFiles() {
        RemoteFileSystem absent = clients.open("absent", Map.of(), () -> {});
        assertFails(ErrorCode.CLUSTER, () -> absent.listRecursively("s3://absent/t"), "NoSuchBucket", "bucket's name");
        assertFails(ErrorCode.CLUSTER, () -> absent.checksum("s3://absent/t"), "NoSuchBucket");

        RemoteFileSystem wrong = clients.open("lake", Map.of("secret.key", "another-secret"), () -> {});
        assertFails(ErrorCode.CLUSTER, () -> wrong.existing(List.of(location("t"))), "credentials are wrong");

        Map<String, String> noKeys = Map.of(
                "access.key", "", "aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
        assertFails(
                ErrorCode.CLUSTER,
                () -> clients.open("lake", noKeys, () -> {}).names(location("")),
                "AWS_ACCESS_KEY_ID");
    }
}
