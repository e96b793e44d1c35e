package dev.galena.bench.data;

import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The soak test's table, which grows a day at a time, and each day's expected values as plain DuckDB reads them.
 * Thread-safe.
 */
public final class SoakData {
    public static final int KEPT_DAYS = 21;
    private static final OrdersData ORDERS = new OrdersData(10_000, 50_000);
    /** The server's default freshness, plus a margin. */
    private static final long VISIBLE_AFTER = Duration.ofMillis(1_200).toNanos();

    private final Path table;
    private final List<Day> days = new CopyOnWriteArrayList<>();
    private final List<Long> arrivals = new CopyOnWriteArrayList<>();

    private record Day(Map<String, BigDecimal> amounts, BitSet users) {
        BigDecimal total() {
            return amounts.values().stream().reduce(BigDecimal::add).orElseThrow();
        }
    }

    /** A statement, and the test of its answer. */
    public record Check(String sql, Consumer<ComparableResult> test) {}

    public SoakData(Path table) {
        this.table = table;
    }

    public int count() {
        return days.size();
    }

    /** Writes the next day in another folder, and moves it into the table atomically. */
    public void addDay() throws IOException {
        int day = days.size();
        Path draft = table.resolveSibling("draft");
        ORDERS.write(draft, day, day + 1);
        Path file = OrdersData.file(draft, day);
        try (PlainDuckDb duck = new PlainDuckDb()) {
            Map<String, BigDecimal> amounts = new HashMap<>();
            duck.query("SELECT region, sum(amount) FROM " + Sql.file(file) + " GROUP BY 1")
                    .values()
                    .forEach(
                            row -> amounts.put(String.valueOf(row.get(0)), new BigDecimal(String.valueOf(row.get(1)))));
            BitSet users = new BitSet();
            LongStream.of(duck.longs("SELECT user_id[3:]::INTEGER FROM " + Sql.file(file)))
                    .mapToInt(Math::toIntExact)
                    .forEach(users::set);
            days.add(new Day(amounts, users));
        }
        Path partition = Objects.requireNonNull(file.getParent());
        Files.move(
                partition,
                Files.createDirectories(table).resolve(partition.getFileName()),
                StandardCopyOption.ATOMIC_MOVE);
        arrivals.add(System.nanoTime());
    }

    /**
     * Draws a query and its check. Most queries cover the newest days, built or not. One in fifty may reach back past
     * the retention.
     */
    public Check randomCheck(Random random) {
        long now = System.nanoTime();
        int visible = (int) arrivals.stream()
                .filter(arrival -> now - arrival > VISIBLE_AFTER)
                .count();
        int from = Math.max(0, visible - 1 - random.nextInt(random.nextInt(50) == 0 ? 3 * KEPT_DAYS : KEPT_DAYS / 2));
        int to = random.nextInt(from + 1, visible + 1);
        String since = " FROM orders WHERE dt >= DATE '" + OrdersData.date(from) + "'";
        String range = since + " AND dt < DATE '" + OrdersData.date(to) + "'";
        List<Day> selected = IntStream.range(from, to).mapToObj(days::get).toList();
        return switch (random.nextInt(3)) {
            case 0 -> {
                Map<String, BigDecimal> amounts = new TreeMap<>();
                selected.forEach(
                        day -> day.amounts.forEach((region, amount) -> amounts.merge(region, amount, BigDecimal::add)));
                yield expecting(
                        "SELECT region, sum(amount)" + range + " GROUP BY 1 ORDER BY 1",
                        answer -> amounts.entrySet().stream().map(entry -> row(entry.getKey(), entry.getValue())));
            }
            case 1 -> {
                BitSet users = new BitSet();
                selected.forEach(day -> users.or(day.users));
                yield expecting(
                        "SELECT count(DISTINCT user_id)" + range, answer -> Stream.of(row((long) users.cardinality())));
            }
            // A day that has just arrived may be in the answer or not, but never in part.
            default ->
                expecting(
                        "SELECT dt, sum(amount)" + since + " GROUP BY 1 ORDER BY 1",
                        answer -> IntStream.range(
                                        from,
                                        Math.max(visible, from + answer.values().size()))
                                .mapToObj(day ->
                                        row(OrdersData.date(day), days.get(day).total())));
        };
    }

    private static List<@Nullable Object> row(Object... values) {
        return Arrays.asList(values);
    }

    private static Check expecting(String sql, Function<ComparableResult, Stream<List<@Nullable Object>>> rows) {
        return new Check(
                sql,
                answer -> answer.requireSameRows(
                        new ComparableResult(List.of(), rows.apply(answer).toList()), sql));
    }
}
