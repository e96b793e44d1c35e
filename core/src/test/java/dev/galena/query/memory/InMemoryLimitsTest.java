package dev.galena.query.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.engine.Cancellation;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A statement that may be answered from memory is held to the same limits as on the files. */
class InMemoryLimitsTest {
    private static final String BY_CITY = "(SELECT city, sum(amount) FROM orders GROUP BY 1)";

    private static Project project;

    @BeforeAll
    static void build(@TempDir Path folder) {
        project = new Project(folder)
                .options(Galena.Options.DEFAULT.withServing(true))
                .model("""
                memory: 64MB
                tables: {orders: {path: orders.parquet}, numbers: {path: numbers.parquet}}
                cubes:
                  sales: {from: orders, time: dt, dimensions: [city, shop], measures: {total: sum(amount)}}
                """);
        project.write(
                        "orders.parquet",
                        "SELECT DATE '2024-01-01' dt, 'city' || i % 3 city, i shop, i amount FROM range(3000) t(i)")
                .write("numbers.parquet", "FROM range(20000) t(n)")
                .view("orders", "FROM '@/orders.parquet'")
                .sync();
    }

    @AfterAll
    static void close() {
        project.close();
    }

    @Test
    void onlyTheWantedRowsAreComputed() {
        QueryRequest request = QueryRequest.of("SELECT * FROM " + BY_CITY + ", range(15000000)")
                .withMaxRows(2);
        for (int run = 0; run < 3; run++) {
            QueryResult result = project.galena().query(request);
            assertThat(result.rows()).hasSize(2);
            assertThat(result.route()).isEqualTo(Route.CUBE);
            assertThat(result.fromMemory()).isTrue();
        }
    }

    @Test
    void anAnswerOfMoreThanAPageIsSpooled() {
        assertOnFiles("SELECT * FROM " + BY_CITY + ", range(5000) ORDER BY ALL");
        assertOnFiles("SELECT repeat(city, 1000), sum(amount) + 1 FROM orders GROUP BY city");
        assertOnFiles("SELECT repeat(city, 1000), sum(amount) FROM orders GROUP BY 1");

        String manyValues = "SELECT " + "count(*), ".repeat(99) + "shop FROM orders GROUP BY shop";
        assertOnFiles(manyValues);
        assertThat(project.galena()
                        .query(QueryRequest.of(manyValues).withMaxRows(5))
                        .fromMemory())
                .isTrue();
    }

    @Test
    void aRowThatIsTooWideIsRefusedEachTime() {
        for (int run = 0; run < 2; run++) {
            assertThatThrownBy(() -> project.query("SELECT repeat('x', 17000000 + count(*)) FROM orders"))
                    .isInstanceOfSatisfying(
                            GalenaException.class,
                            fault -> assertThat(fault.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED));
        }
    }

    @Test
    void finishingCanBeCancelled() {
        // It joins the cuboid's rows with the lookup table's, which here gives billions.
        assertCancelledTwice(
                "SELECT count(*) FROM orders JOIN numbers a ON a.n <> shop JOIN numbers b ON b.n + a.n <> shop");
        assertCancelledTwice("SELECT sum(hash(city, range)) FROM " + BY_CITY + ", range(10000000000000)");
    }

    private static void assertOnFiles(String sql) {
        project.query(sql);
        assertThat(project.assertQuery(Route.CUBE, sql).fromMemory()).as(sql).isFalse();
    }

    private static void assertCancelledTwice(String sql) {
        for (int run = 0; run < 2; run++) {
            Cancellation cancellation = new Cancellation();
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS).execute(cancellation::cancel);
            assertThatThrownBy(() -> project.galena().query(QueryRequest.of(sql).withCancellation(cancellation)))
                    .isInstanceOfSatisfying(
                            GalenaException.class,
                            fault -> assertThat(fault.code()).isEqualTo(ErrorCode.CANCELLED));
        }
    }
}
