package dev.galena.server.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.server.project.ServerLimits;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Statements that kill a worker, and other clients that must not be affected. */
@Tag("slow")
class WorkerTest {
    private static final String CRASH = "(repeat('[', 100000) || repeat(']', 100000))::JSON::VARIANT IS NULL";
    private static final String BY_CHANNEL = "SELECT channel, sum(amount) FROM orders GROUP BY 1 ORDER BY 1";
    private static final long MIB = 1 << 20;

    private static ServerFixture serverFixture;

    @BeforeAll
    static void serve(@TempDir Path folder) {
        Shop shop = Shop.in(folder, 2);
        shop.write("galena.yaml", "memory: 128MiB\n" + Shop.MODEL);
        serverFixture = serve(shop.synced(), Duration.ofMinutes(1), 700 * MIB);
    }

    @AfterAll
    static void stop() {
        serverFixture.close();
    }

    private static ServerFixture serve(Shop shop, Duration timeout, long memory) {
        ServerLimits limits = new ServerLimits(
                1 << 20, 20, 8, timeout, 10_000_000, OptionalLong.of(memory), OptionalLong.of(16 * MIB));
        return new ServerFixture(shop, options -> options.withLimits(limits));
    }

    private static Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + serverFixture.server().postgresPort() + "/galena",
                "admin",
                ServerFixture.PASSWORD);
    }

    private static void awaitRunning(int count) {
        ServerFixture.eventually(() -> assertThat(serverFixture
                        .server()
                        .meters()
                        .get("galena.queries.running")
                        .gauge()
                        .value())
                .isEqualTo(count));
    }

    private static long workerExits() {
        return serverFixture.log().stream()
                .filter(line -> line.startsWith("The query worker"))
                .count();
    }

    private static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    /** The private folders of this JVM's workers. */
    private static List<Path> workerFolders() {
        return ProcessHandle.current()
                .children()
                .flatMap(child -> child.info().arguments().stream().flatMap(Arrays::stream))
                .filter(argument -> argument.matches("@.*galena-\\d+.arguments"))
                .map(argument -> Path.of(argument.substring(1)).getParent())
                .toList();
    }

    @Test
    void aCrashFailsOnlyItsStatement() throws SQLException {
        try (Connection connection = connect();
                Statement reading = connection.createStatement()) {
            connection.setAutoCommit(false);
            reading.setFetchSize(10);
            // In no fixed order and with other values each time, so that running it again would show.
            ResultSet cursor = reading.executeQuery("SELECT i FROM range(200000) t(i) ORDER BY random()");
            assertThat(cursor.next()).isTrue();
            long sum = cursor.getLong(1);

            CompletableFuture<ServerFixture.Reply> otherQuery = inBackground(
                    () -> serverFixture.query("SELECT count(*) FROM range(280000000) t(i) WHERE i % 7 = 3"));
            awaitRunning(1);
            assertThat(serverFixture.query("SELECT " + CRASH).error(422, "LIMIT_EXCEEDED"))
                    .contains("crashed", "only this statement");
            assertThat(otherQuery.join().expect(200).at("/rows/0/0").asInt()).isEqualTo(40_000_000);

            while (cursor.next()) {
                sum += cursor.getLong(1);
            }
            assertThat(sum).isEqualTo(199_999L * 200_000 / 2);
            assertThat(Shop.texts(reading.executeQuery(BY_CHANNEL)))
                    .isEqualTo(serverFixture.shop().onSource(BY_CHANNEL));
        }
        serverFixture.get("/health").expect(200);

        // Repeated, it is not run at all. With other literals, it stays out of the worker that others use.
        long before = workerExits();
        serverFixture.query("SELECT " + CRASH).error(422, "LIMIT_EXCEEDED");
        assertThat(workerExits()).isEqualTo(before);
        List<Path> workers = workerFolders();
        serverFixture.query("SELECT " + CRASH.replace("100000", "100001")).error(422, "LIMIT_EXCEEDED");
        // It kills the isolated worker, and a new one too if the first had been used. So the survivor is the shared
        // one.
        assertThat(workerExits()).isBetween(before + 1, before + 2);
        assertThat(workerFolders()).containsAnyElementsOf(workers);
        serverFixture.assertQuery("cube", BY_CHANNEL);
    }

    @Test
    void theCatalogsStatementsRunInTheWorkerToo() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            assertThatThrownBy(() -> statement.executeQuery("SELECT " + CRASH + " FROM pg_catalog.pg_type"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            fault -> assertThat(fault.getSQLState()).isEqualTo("54000"))
                    .hasMessageContaining("crashed");
            assertThat(Shop.texts(statement.executeQuery(BY_CHANNEL)))
                    .isEqualTo(serverFixture.shop().onSource(BY_CHANNEL));
        }
    }

    @Test
    void aHugeValueMeetsTheMemoryLimitWhileAJobGoesOn() {
        serverFixture.shop().writeDay(2, 1);
        String job = serverFixture
                .send("POST", "/api/cubes/sales_cube/sync", "{}")
                .json()
                .path("id")
                .asText();
        assertThat(serverFixture.query("SELECT strlen(repeat('x', 2000000000))").error(422, "LIMIT_EXCEEDED"))
                .contains("memory limit of 700 MiB", "--worker-memory");
        serverFixture.awaitJob(job, "finished");
        serverFixture.assertQuery("cube", BY_CHANNEL);
    }

    @Test
    void aRepeatedQueryWithAHugeResultLeavesTheServerAnswering() {
        String sql = "SELECT * FROM (SELECT channel, sum(amount) FROM orders GROUP BY 1), range(15000000)";
        for (int run = 0; run < 3; run++) {
            CompletableFuture<ServerFixture.Reply> huge =
                    inBackground(() -> serverFixture.post("/api/query", Map.of("sql", sql, "max_rows", 2)));
            serverFixture.get("/health").expect(200);
            assertThat(serverFixture
                            .query("SELECT 7")
                            .expect(200)
                            .at("/rows/0/0")
                            .asInt())
                    .isEqualTo(7);
            assertThat(huge.join().expect(200).path("rows")).hasSize(2);
        }
    }

    @Test
    void spillsAndLargeAnswersMeetTheDiskLimit() {
        String wide = "SELECT md5(i::VARCHAR) || repeat('x', 1000) FROM range(%d) t(i)";
        // The first waits in the server for its client. The second does not fit in the worker's memory.
        for (int rows : List.of(20_000, 1_000_000)) {
            assertThat(serverFixture.query(wide.formatted(rows)).error(422, "LIMIT_EXCEEDED"))
                    .contains("16 MiB", "--max-spill");
        }
        assertThat(serverFixture.query(wide.formatted(12_000)).expect(200).path("rows"))
                .hasSize(12_000);
    }

    @Test
    void aStatementThatIgnoresItsTimeoutIsStoppedAndLeavesNoFiles(@TempDir Path folder) throws IOException {
        List<Path> others = workerFolders();
        List<Path> own = new ArrayList<>();
        try (ServerFixture shortTimeout = serve(Shop.in(folder, 1), Duration.ofSeconds(2), 700 * MIB)) {
            shortTimeout.server().queries().startWorker();
            own.addAll(workerFolders());
            own.removeAll(others);
            assertThat(own).hasSize(1);
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(own.get(0))))
                    .isEqualTo("rwx------");

            shortTimeout
                    .query("SELECT levenshtein(repeat('a', 1000000), repeat('b', 1000000))")
                    .error(504, "TIMED_OUT");
            ServerFixture.eventually(
                    () -> assertThat(shortTimeout.log()).anyMatch(line -> line.contains("could not be interrupted")));
        }
        assertThat(own.get(0)).doesNotExist();
        assertThat(workerFolders()).isSubsetOf(others);
        assertThat(folder.resolve("warehouse/spill")).isEmptyDirectory();
    }

    @Test
    void aLimitTooLowToStartIsExplained(@TempDir Path folder) {
        try (ServerFixture lowMemory = serve(Shop.in(folder, 1), Duration.ofMinutes(1), 10 * MIB)) {
            assertThat(lowMemory.query("SELECT 1").error(503, "BUSY"))
                    .contains("cannot start", "10 MiB", "--worker-memory");
            lowMemory.get("/health").expect(200);
        }
    }

    @Test
    void aNewWorkerGetsTheServedModelAndNotARefusedEdit(@TempDir Path folder) {
        Shop shop = Shop.in(folder, 1);
        shop.write("galena.yaml", Shop.MODEL.replace("freshness: 0s", "freshness: 1h"));
        try (ServerFixture other = new ServerFixture(shop)) {
            shop.write("galena.yaml", "tables: [");
            other.assertQuery("source", BY_CHANNEL);
            other.runJob("sync", "{}", "finished");
            ServerFixture.eventually(() -> assertThat(other.query(BY_CHANNEL)
                            .expect(200)
                            .path("from_memory")
                            .asBoolean())
                    .isTrue());

            // A job's commit shows at once, though the worker would keep its listing for an hour.
            shop.writeDay(1, 1);
            other.runJob("sync", "{}", "finished");
            other.assertQuery("cube", BY_CHANNEL);
        }
    }

    @Test
    void psAndProcAgreeOnResidentMemory() throws IOException {
        long pid = ProcessHandle.current().pid();
        assertThat((double) ResidentMemory.fromProgram(pid) / (double) ResidentMemory.of(pid))
                .isBetween(0.5, 2.0);
    }
}
