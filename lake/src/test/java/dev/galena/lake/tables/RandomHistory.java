package dev.galena.lake.tables;

import static dev.galena.lake.tables.OrdersProject.CUBE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.lake.tables.ExpectedCube.Commit;
import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.OrdersTable;
import dev.galena.lifecycle.AuditOptions;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A seeded sequence of commits, syncs, seals, restarts and queries on one table, checked against an {@link ExpectedCube}. */
final class RandomHistory implements AutoCloseable {
    private static final String QUERY = "SELECT o.dt, s.region, count(*) AS n, sum(o.amount) AS total,"
            + " count(DISTINCT o.amount) AS amounts FROM orders o LEFT JOIN shops s ON o.shop = s.shop GROUP BY ALL";

    private final Random random;
    private final OrdersProject sales;
    private final OrdersTable table;
    private final Commit deleteCommit;
    private final String model;
    private final ExpectedCube expected = new ExpectedCube();
    private final List<String> log = new ArrayList<>();
    private final Map<String, Integer> counts;
    /** The versions to which the table can be rolled back without changing a sealed day. */
    private final List<Long> versions = new ArrayList<>();
    /** The versions that a rollback has passed over. */
    private final Set<Long> undone = new HashSet<>();
    /** Each kind of step, as many times as its weight. */
    private final List<Runnable> steps = new ArrayList<>();

    private int today;
    private long serial;

    /** Stands for the death of the process. */
    private static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Adds the number of times that each event happens to the counts. */
    RandomHistory(Path folder, OrdersWriter writer, long seed, Map<String, Integer> counts) {
        this.counts = counts;
        random = new Random(new SplittableRandom(seed).nextLong());
        sales = new OrdersProject(folder);
        table = writer.create(sales.table());
        deleteCommit = writer.marksDeletes() ? Commit.DELETE : Commit.MERGE;
        model = """
                tables: {orders: {path: lake/orders}, shops: {path: shops.csv}}
                cubes:
                  sales:
                    from: orders o LEFT JOIN shops s ON o.shop = s.shop
                    time: o.dt
                    dimensions: [s.region]
                    measures: {n: count(*), total: sum(o.amount), amounts: count(DISTINCT o.amount)}
                    merge: [%s]
                """.formatted(random.nextBoolean() ? "week" : "");
        sales.project
                .model(model)
                .options(
                        Galena.Options.DEFAULT.withServing(random.nextBoolean()).withFreshness(Duration.ZERO));
        writeShops();
        add(8, this::appendDay);
        add(5, this::backfill);
        add(4, this::deleteSome);
        add(1, this::deleteDay);
        add(4, this::merge);
        add(3, this::compact);
        add(2, this::expire);
        add(table instanceof OrdersTable.Restorable ? 3 : 0, this::rollBack);
        add(2, this::moveShop);
        add(2, this::seal);
        add(3, this::purgeSealedDay);
        add(2, this::restart);
        add(9, () -> sync(false));
        add(1, this::crash);
    }

    private void add(int weight, Runnable step) {
        steps.addAll(Collections.nCopies(weight, step));
    }

    /** Galena looks at the table after only some steps, so that it often finds several commits. */
    void run(int length) {
        try {
            for (int day = 0; day < 3; day++) {
                appendDay();
            }
            sync(false);
            for (int step = 0; step < length; step++) {
                pick(steps).run();
                if (random.nextInt(3) == 0) {
                    expected.assertFrozen(sales.frozenDays());
                    query(expected.routes());
                }
            }
            sync(false);
            assertThat(sales.project
                            .galena()
                            .audit(CUBE, AuditOptions.defaults())
                            .isSound())
                    .as("the audit")
                    .isTrue();
        } catch (AssertionError | RuntimeException fault) {
            throw new AssertionError(fault.getMessage() + "\nafter:\n" + String.join("\n", log), fault);
        }
    }

    private void appendDay() {
        today += 1 + random.nextInt(2);
        append(newOrders(() -> today));
    }

    private void backfill() {
        append(newOrders(() -> {
            int day = random.nextInt(today + 1);
            return expected.isSealed(day) && (expected.isFrozen(day) || expected.builtRows(day) == 0) ? today : day;
        }));
    }

    private void append(List<Order> orders) {
        commit(Commit.APPEND, "append", orders, () -> table.append(orders));
    }

    private void deleteSome() {
        delete("delete", sample(order -> !expected.isSealed(order.day())));
    }

    private void deleteDay() {
        int day = unsealedDay();
        delete("delete", rows(order -> order.day() == day));
    }

    /** Deletes all rows of a sealed day, or all but one. */
    private void purgeSealedDay() {
        List<Order> sealed = rows(order -> expected.isSealed(order.day()));
        if (!sealed.isEmpty()) {
            int day = pick(sealed).day();
            List<Order> orders = rows(order -> order.day() == day);
            delete("purge", orders.subList(expected.builtRows(day) > 1 ? random.nextInt(2) : 0, orders.size()));
        }
    }

    private void delete(String event, List<Order> orders) {
        if (!orders.isEmpty() && orders.size() < expected.rows().size()) {
            Set<Long> ids = orders.stream().map(Order::id).collect(Collectors.toSet());
            commit(deleteCommit, event, orders, () -> table.delete(ids));
        }
    }

    /** Changes orders, moves some that are not sealed to other days, and may add one. */
    private void merge() {
        List<Order> orders = new ArrayList<>();
        for (Order old : sample(order -> !expected.isFrozen(order.day()))) {
            boolean moves = !expected.isSealed(old.day()) && random.nextInt(3) == 0;
            orders.add(new Order(old.id(), moves ? unsealedDay() : old.day(), old.shop(), old.amount() + 1));
        }
        if (orders.isEmpty() || random.nextBoolean()) {
            orders.add(newOrder(unsealedDay()));
        }
        commit(Commit.MERGE, "merge", orders, () -> table.merge(orders));
    }

    private void compact() {
        commit(Commit.COMPACTION, "compact", "", table::compact);
    }

    private void expire() {
        record("expire", "");
        table.expire();
        expected.expire();
        versions.clear();
    }

    private void rollBack() {
        if (versions.size() > 1) {
            long version = pick(versions.subList(Math.max(0, versions.size() - 5), versions.size() - 1));
            // deltalake refuses to restore the current version.
            if (version != table.version()) {
                undone.addAll(versions.subList(versions.indexOf(version) + 1, versions.size()).stream()
                        .filter(later -> later != version)
                        .toList());
                commit(Commit.ROLLBACK, "roll back", version, () -> ((OrdersTable.Restorable) table).rollBack(version));
                if (table.version() == version && undone.contains(version)) {
                    expected.repeatCommits();
                }
            }
        }
    }

    private void commit(Commit commit, String event, Object detail, Runnable change) {
        List<Order> sealed = rows(order -> expected.isSealed(order.day()));
        change.run();
        expected.commit(commit, table.files());
        if (!sealed.equals(rows(order -> expected.isSealed(order.day())))) {
            versions.clear();
        }
        versions.add(table.version());
        record(event, detail + " -> " + versions.get(versions.size() - 1));
    }

    private void moveShop() {
        int shop = random.nextInt(Order.SHOPS);
        record("move shop", shop);
        expected.moveShop(shop, expected.region(shop) + 1);
        writeShops();
    }

    private void writeShops() {
        sales.project.text(
                "shops.csv",
                IntStream.range(0, Order.SHOPS)
                        .mapToObj(shop -> shop + "," + expected.region(shop) + "\n")
                        .collect(Collectors.joining("", "shop,region\n", "")));
    }

    private void seal() {
        sync(false);
        int before = Math.min(today, expected.sealedBefore() + 1 + random.nextInt(3));
        record("seal", before);
        UpdateReport report =
                sales.project.galena().seal(CUBE, Order.date(before).toString(), UpdateOptions.defaults());
        // The rows that a frozen day still has in the source cannot be checked, once they have been rewritten.
        if (rows(order -> expected.isFrozen(order.day())).isEmpty()) {
            report.requireSuccess();
        }
        assertThat(report.failures()).allMatch(failure -> failure.code() == ErrorCode.CONFLICT);
        expected.seal(before);
        versions.clear();
    }

    private void restart() {
        record("restart", "");
        sales.project.model(model);
    }

    private void crash() {
        AtomicInteger stepsLeft = new AtomicInteger(random.nextInt(6));
        try {
            sales.project.galena().sync(UpdateOptions.defaults().withProgress(step -> {
                if (stepsLeft.getAndDecrement() == 0) {
                    throw new Crash();
                }
            }));
        } catch (Crash crash) {
            record("crash", "");
        }
        restart();
        expected.assertFrozen(sales.frozenDays());
        query(Set.of(Route.values()));
        sync(true);
    }

    private void sync(boolean resumed) {
        record("sync", "");
        Galena galena = sales.project.galena();
        UpdateReport report = galena.sync();
        expected.assertFrozen(sales.frozenDays());
        expected.assertRefusals(report);
        if (!report.failures().isEmpty()) {
            record("confirm", "");
            query(Set.of(Route.values()));
            UpdateReport confirmed = galena.sync(UpdateOptions.defaults().withAllowDeletes(true));
            report = report.followedBy(confirmed.requireSuccess());
        }
        report.items().forEach(item -> record(item.action().word() + " " + item.why(), item.range()));
        expected.assertSynced(report, resumed);
        query(Set.of(Route.CUBE));
    }

    private void query(Set<Route> routes) {
        record("query", "");
        Project project = sales.project;
        String rows = expected.answer().stream()
                .map(row -> "(" + date(row.order().day()) + ", " + row.region() + ", "
                        + row.order().amount() + ")")
                .collect(Collectors.joining(", "));
        Route route = project.galena().explain(QUERY).route();
        project.assertQueryAs(
                route,
                QUERY,
                "SELECT dt::DATE AS dt, region::BIGINT AS region, count(*) AS n, sum(amount) AS total,"
                        + " count(DISTINCT amount) AS amounts FROM (VALUES " + rows
                        + ") t(dt, region, amount) GROUP BY ALL");
        assertThat(route).isIn(routes);

        sales.expect("orders", expected.rows());
        project.assertQuery(
                Route.SOURCE, "SELECT id, shop, amount FROM orders WHERE dt >= " + date(expected.sealedBefore()));
    }

    private static String date(int day) {
        return day == Order.UNDATED ? "NULL" : "DATE '" + Order.date(day) + "'";
    }

    private int unsealedDay() {
        int day = random.nextInt(today + 1);
        return expected.isSealed(day) ? today : day;
    }

    private List<Order> newOrders(IntSupplier day) {
        return IntStream.range(0, 2 + random.nextInt(5))
                .mapToObj(each -> newOrder(day.getAsInt()))
                .toList();
    }

    private Order newOrder(int day) {
        return new Order(++serial, day, random.nextInt(Order.SHOPS), random.nextInt(20));
    }

    private List<Order> rows(Predicate<Order> condition) {
        return expected.rows().stream().filter(condition).toList();
    }

    private List<Order> sample(Predicate<Order> condition) {
        List<Order> orders = new ArrayList<>(rows(condition));
        Collections.shuffle(orders, random);
        return orders.subList(0, Math.min(orders.size(), 1 + random.nextInt(3)));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void record(String event, Object detail) {
        counts.merge(event, 1, Integer::sum);
        log.add(event + " " + detail);
    }

    @Override
    public void close() {
        sales.close();
    }
}
