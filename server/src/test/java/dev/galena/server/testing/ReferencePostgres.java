package dev.galena.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A real PostgreSQL to compare with, from Debian's package. The tests of one JVM share it. Its user is {@code admin},
 * with {@link ServerFixture#PASSWORD}, and its locale is C.UTF-8.
 */
public final class ReferencePostgres {
    private static final Path VERSIONS = Path.of("/usr/lib/postgresql");
    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");
    private static Optional<ReferencePostgres> shared = Optional.empty();

    private final Path folder = Files.createTempDirectory("galena-reference");
    private final int port;

    /** Skips the test if PostgreSQL is not installed, except in CI. */
    public static synchronized ReferencePostgres shared() {
        if (shared.isEmpty()) {
            Optional<Path> programs = (Files.isDirectory(VERSIONS) ? LocalFiles.children(VERSIONS) : List.<Path>of())
                    .stream()
                            .map(version -> version.resolve("bin"))
                            .filter(bin -> Files.exists(bin.resolve("initdb")))
                            .max(Comparator.naturalOrder());
            assumeTrue(programs.isPresent() || System.getenv("CI") != null, "PostgreSQL is not installed");
            try {
                shared = Optional.of(new ReferencePostgres(programs.orElseThrow()));
            } catch (IOException fault) {
                throw new UncheckedIOException(fault);
            }
        }
        return shared.get();
    }

    private ReferencePostgres(Path programs) throws IOException {
        if (IS_ROOT) {
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
        }
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Files.writeString(folder.resolve("password"), ServerFixture.PASSWORD);
        run(
                programs + "/initdb",
                "-Ddata",
                "-Uadmin",
                "-Ascram-sha-256",
                "--pwfile=password",
                "--locale=C.UTF-8",
                "--no-sync");
        run(
                programs + "/pg_ctl",
                "start",
                "-Ddata",
                "-lserver.log",
                "-o",
                "-F -h 127.0.0.1 -k '' -c jit=off -p " + port);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            run(programs + "/pg_ctl", "stop", "-Ddata", "-mimmediate");
            LocalFiles.deleteTree(folder);
        }));
    }

    /** PostgreSQL refuses to run as root. */
    private void run(String... command) {
        List<String> words = new ArrayList<>(
                IS_ROOT ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups") : List.of());
        words.addAll(List.of(command));
        try {
            Process process = new ProcessBuilder(words)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue()).as(output).isZero();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    public int port() {
        return port;
    }

    /** Connects to a database, which is created if it is new. {@code options} are those of a JDBC URL. */
    public synchronized Connection connect(String database, String options) throws SQLException {
        try (Connection first = open("postgres", "");
                Statement statement = first.createStatement()) {
            if (!statement
                    .executeQuery("SELECT FROM pg_database WHERE datname = " + Sql.text(database))
                    .next()) {
                statement.execute("CREATE DATABASE " + Sql.name(database));
            }
        }
        return open(database, options);
    }

    private Connection open(String database, String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?" + options,
                "admin",
                ServerFixture.PASSWORD);
    }

    /** Gives a database the tables of a shop, and its cube as a view. They replace any that it has. */
    public void load(String database, Shop shop) throws SQLException {
        try (Connection connection = connect(database, "");
                Statement statement = connection.createStatement()) {
            statement.execute("""
                    DROP TABLE IF EXISTS orders, regions CASCADE;
                    CREATE TABLE orders (order_id bigint, user_id text, region_id integer, channel text,
                        amount numeric(12, 2), ordered_at timestamp, dt date);
                    CREATE TABLE regions (region_id bigint, province text, city text);
                    CREATE VIEW sales_cube AS SELECT o.*, province, city FROM orders o LEFT JOIN regions USING (region_id)""");
            for (String table : List.of("orders", "regions")) {
                statement.execute("INSERT INTO " + table + " VALUES "
                        + Sql.list(
                                shop.onSource("FROM " + table),
                                row -> "(" + Sql.list(row, value -> value == null ? "NULL" : Sql.text(value)) + ")"));
            }
        }
    }
}
