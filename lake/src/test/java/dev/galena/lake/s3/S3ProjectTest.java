package dev.galena.lake.s3;

import static dev.galena.lake.s3.TestClients.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.galena.Galena;
import dev.galena.lake.testing.S3Server;
import dev.galena.lake.testing.SharedS3Server;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Whole projects on S3. This module has no Spark, so any request for it would fail. */
@Tag("sources")
@Timeout(value = 1, unit = TimeUnit.MINUTES)
@ExtendWith(SharedS3Server.class)
class S3ProjectTest {
    private static final String TOTAL = "SELECT dt, count(*), sum(amount) FROM facts GROUP BY dt";

    private final String root = UUID.randomUUID().toString();
    private final S3Server server;
    private final FaultyProxy proxy;
    private final Project project;

    S3ProjectTest(S3Server server, @TempDir Path folder) throws IOException {
        this.server = server;
        proxy = new FaultyProxy(server.port());
        project = new Project(folder);
    }

    @AfterEach
    void close() throws IOException {
        project.close();
        proxy.close();
    }

    /** In the texts, ROOT stands for this test's folder in the bucket. */
    private void model(String segments, String tables, String rest) {
        project.model("""
            remote: {s3: {endpoint: '%s'}%s}
            tables: {%s}
            cubes: {totals: {from: facts, time: dt, measures: {total: sum(amount), kinds: count(DISTINCT id)}}}
            %s
            """.formatted(proxy.endpoint(), segments, tables, rest).replace("ROOT", "lake/" + root));
    }

    private void put(String file, String select) throws IOException {
        server.put(project.write(file, select).path(file), root + "/" + file);
    }

    private void putDay(int day, int amount) throws IOException {
        put(
                "facts/" + day + ".parquet",
                "SELECT DATE '2024-01-0%d' dt, %d * 10 + i id, %d amount FROM range(5) t(i)"
                        .formatted(day, day, amount));
        project.view("facts", "FROM '@/facts/*.parquet'");
    }

    @Test
    void buildsFromAndToOneFolder() throws IOException {
        model(", segments: 's3a://ROOT/facts/galena'", "facts: {path: 's3://ROOT/facts'}", "");
        assertFails(
                ErrorCode.SOURCE_MISSING,
                () -> project.galena().query(TOTAL),
                "s3://lake/" + root + "/facts does not exist");
        putDay(1, 1);
        putDay(2, 1);
        assertThat(project.sync()).containsExactly("[2024-01-01, 2024-01-03) new");
        project.assertQuery(Route.CUBE, "SELECT sum(amount), count(DISTINCT id) FROM facts");

        putDay(1, 1);
        putDay(2, 2);
        project.assertQuery(Route.MIXED, TOTAL);
        assertThat(project.sync()).containsExactly("[2024-01-02, 2024-01-03) changed");
        project.delete("warehouse/cache/remote").assertQuery(Route.CUBE, TOTAL);

        proxy.reset();
        assertThat(project.sync()).isEmpty();
        assertThat(proxy.requests()).noneMatch(request -> request.contains(".parquet"));

        assertThat(server.keys(root + "/facts/galena/cubes")).isNotEmpty();
        project.galena()
                .drop("totals", "2024-01-01", "2024-01-03", UpdateOptions.defaults())
                .requireSuccess();
        assertThat(server.keys(root + "/facts/galena/cubes")).noneMatch(key -> key.contains("cuboid"));
    }

    private Object total() {
        return project.galena()
                .query("SELECT sum(amount)::INT FROM facts")
                .rows()
                .get(0)
                .get(0);
    }

    /** Serves two built days, of which a listing in the background has been finished. */
    private void serve(String freshness) throws IOException {
        model("", "facts: {path: 's3://ROOT/facts'}", "freshness: " + freshness);
        project.options(Galena.Options.DEFAULT.withServing(true));
        putDay(1, 1);
        putDay(2, 1);
        project.sync();
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(20);
        }
    }

    @Test
    void answersWhileAListingHangsAndThenFollowsTheSource() throws IOException, InterruptedException {
        serve("1ms");
        Semaphore held = new Semaphore(0);
        Semaphore released = new Semaphore(0);
        proxy.spoil(
                "prefix=[^&]*facts%2F[ &]",
                1, exchange -> {
                    held.release();
                    released.acquireUninterruptibly();
                    exchange.send(exchange.forward());
                });
        held.acquire();
        project.assertQuery(Route.CUBE, TOTAL);
        putDay(3, 1);
        assertThat(total()).isEqualTo(10);

        released.release();
        await(() -> total().equals(15));
        project.assertQuery(Route.MIXED, TOTAL);
    }

    @Test
    void answersWhileNewFilesAreCountedAndClosesMeanwhile() throws IOException, InterruptedException {
        serve("1ms");
        proxy.spoil("GET .*/3.parquet", 1, FaultyProxy.Exchange::stall);
        putDay(3, 1);
        proxy.stalled.acquire();
        assertThat(total()).isEqualTo(10);

        project.options(Galena.Options.DEFAULT);
        assertThat(proxy.abandoned.tryAcquire(15, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void reportsAFailedListingAndRecovers() throws IOException, InterruptedException {
        serve("1ms");
        proxy.spoil("list-type", Integer.MAX_VALUE, FaultyProxy.error(403, "AccessDenied", ""));
        await(() -> catchThrowable(this::total) != null);
        assertFails(ErrorCode.CLUSTER, this::total, "AccessDenied");

        proxy.reset();
        await(() -> catchThrowable(this::total) == null);
        project.assertQuery(Route.CUBE, TOTAL);
    }

    @Test
    void seesEveryCommitAtOnceAndListsNothingAfterItsOwn() throws IOException {
        serve("1h");
        putDay(3, 1);
        assertThat(total()).isEqualTo(10);
        project.sync();
        proxy.spoil("list-type", Integer.MAX_VALUE, FaultyProxy.error(403, "AccessDenied", ""));
        project.assertQuery(Route.CUBE, TOTAL);

        proxy.reset();
        putDay(4, 1);
        try (Galena other = Galena.open(project.path(""))) {
            other.sync().requireSuccess();
        }
        project.assertQuery(Route.CUBE, "SELECT max(dt), count(*) FROM facts");
    }

    @Test
    void listsForItselfWhenAFileThatItNeedsHasChanged() throws IOException {
        serve("1h");
        putDay(2, 7);
        project.delete("warehouse/cache/remote").assertQuery(Route.SOURCE, "SELECT * FROM facts");
    }

    @Test
    void writesNothingItselfWhereHadoopWouldEncrypt() {
        model(
                ", segments: 's3://ROOT'",
                "facts: {path: facts.parquet}",
                "spark: {conf: {spark.hadoop.fs.s3a.encryption.algorithm: AES256}}");
        project.write("facts.parquet", "SELECT DATE '2024-01-01' dt, 1 id, 1 amount");

        assertFails(ErrorCode.CLUSTER, project::sync, "Spark jars");
        assertThat(proxy.requests()).isEmpty();
    }

    @Test
    void guardsSealedRowsUnderEitherScheme() throws IOException {
        model("", "facts: {path: 's3a://ROOT/facts'}, again: {path: 's3://ROOT/facts/*.parquet'}", "");
        putDay(1, 1);
        putDay(2, 1);
        project.sync();
        project.galena().seal("totals", "2024-01-02", UpdateOptions.defaults()).requireSuccess();
        for (int day = 1; day <= 2; day++) {
            String key = root + "/facts/" + day + ".parquet";
            server.client().deleteObject(request -> request.bucket("lake").key(key));
        }
        putDay(3, 1);
        model("", "facts: {path: 's3a://ROOT/facts'}, again: {path: 's3://ROOT/facts/[14].parquet'}", "");
        putDay(4, 1);

        assertFails(ErrorCode.SEALED, () -> project.galena().query("SELECT count(*) FROM again"), "2024-01-01");
    }
}
