package dev.galena.lake.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.OrdersTable;
import dev.galena.query.Route;
import dev.galena.testing.Background;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("sources")
class ConcurrentCommitsTest {
    private static final int DAYS = 3;
    private static final int COMMITS = 30;

    /** Each commit gives every day the same new amount, so an answer that mixes two versions has two amounts. */
    @ParameterizedTest
    @EnumSource(names = {"ICEBERG_POSITION_DELETES", "ICEBERG_EQUALITY_DELETES", "DELTALAKE"})
    void queriesAndBuildsSeeOneVersion(OrdersWriter writer, @TempDir Path folder) {
        try (OrdersProject sales = new OrdersProject(folder)) {
            OrdersTable table = writer.create(sales.table());
            everyDayWith(0).forEach(order -> table.append(List.of(order)));
            Galena galena = sales.project.galena();
            AtomicLong committed = new AtomicLong();
            Semaphore answers = new Semaphore(0);

            CompletableFuture<Void> commits = Background.run(() -> {
                for (int amount = 1; amount <= COMMITS; amount++) {
                    answers.acquireUninterruptibly();
                    table.merge(everyDayWith(amount));
                    committed.set(amount);
                    if (amount % 7 == 0) {
                        table.compact();
                    }
                }
            });
            CompletableFuture<Void> syncs = Background.run(() -> {
                while (!commits.isDone()) {
                    galena.sync().requireSuccess();
                }
            });
            try {
                while (!commits.isDone()) {
                    long before = committed.get();
                    answers.release();
                    // The first block can use the cube, and the second cannot.
                    List<List<Object>> rows = galena.query("SELECT sum(amount)::BIGINT FROM orders GROUP BY dt"
                                    + " UNION ALL SELECT amount FROM orders")
                            .rows();
                    assertThat(rows).hasSize(2 * DAYS).containsOnly(rows.get(0));
                    assertThat((Long) rows.get(0).get(0)).isGreaterThanOrEqualTo(before);
                }
            } finally {
                answers.release(COMMITS);
                CompletableFuture.allOf(commits, syncs).join();
            }

            galena.sync().requireSuccess();
            sales.assertRows(Route.CUBE, everyDayWith(COMMITS));
        }
    }

    private static List<Order> everyDayWith(long amount) {
        return IntStream.rangeClosed(1, DAYS)
                .mapToObj(day -> new Order(day, day, 0, amount))
                .toList();
    }
}
