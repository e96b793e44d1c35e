package dev.galena.lake.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.Order;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.model.TimeRange;
import dev.galena.query.Route;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A project with a daily cube on a table of {@link Order}s. */
final class OrdersProject implements AutoCloseable {
    static final String CUBE = "sales";
    static final String BY_DAY =
            "SELECT dt, shop, count(*) AS orders, sum(amount) AS total FROM orders GROUP BY dt, shop";
    static final String CUBES = """
            cubes:
              sales:
                from: orders o
                time: o.dt
                dimensions: [o.shop]
                measures: {orders: count(*), total: sum(o.amount)}
                merge: []
            """;

    final Project project;

    OrdersProject(Path folder) {
        project = new Project(folder).model("tables: {orders: {path: lake/orders}}\n" + CUBES);
    }

    /** The folder in which the model expects the table. */
    Path table() {
        return project.path("lake/orders");
    }

    /** Tells the oracle which rows a table has. */
    void expect(String table, Collection<Order> rows) {
        project.view(table, rows.isEmpty() ? Order.select(Order.ofDay(1, 1)) + " LIMIT 0" : Order.select(rows));
    }

    /** Checks each row of the source, and the cube's totals by day. */
    void assertRows(Route route, Collection<Order> rows) {
        expect("orders", rows);
        project.assertQuery(Route.SOURCE, "SELECT id, dt, shop, amount FROM orders");
        project.assertQuery(route, BY_DAY);
    }

    /** Syncs, and checks which days were built and why, and how many rows were read for that. */
    void assertSync(Map<Integer, String> built, long rowsRead) {
        UpdateReport report = project.galena().sync().requireSuccess();
        assertThat(days(report, Action.BUILT)).isEqualTo(built);
        assertThat(report.sourceRowsRead()).as("rows read").isEqualTo(rowsRead);
    }

    Set<Integer> frozenDays() {
        return project.galena().segments(CUBE).segments().stream()
                .flatMap(segment -> segment.frozen().stream())
                .flatMap(range -> days(range).stream())
                .collect(Collectors.toSet());
    }

    /** The reason for each day that an action covers. */
    static SortedMap<Integer, String> days(UpdateReport report, Action action) {
        SortedMap<Integer, String> days = new TreeMap<>();
        report.items(action).forEach(item -> days(item.range()).forEach(day -> days.put(day, item.why())));
        return days;
    }

    static List<Integer> days(TimeRange range) {
        if (range.from().isEmpty()) {
            return List.of(Order.UNDATED);
        }
        return IntStream.range(day(range.from().get()), day(range.to().orElseThrow()))
                .boxed()
                .toList();
    }

    private static int day(String date) {
        return (int) ChronoUnit.DAYS.between(Order.date(0), LocalDate.parse(date));
    }

    @Override
    public void close() {
        project.close();
    }
}
