package dev.galena.lake.tables;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.Order;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The reference model of a {@link RandomHistory}: what the cube holds, and what the next sync must and may build. */
final class ExpectedCube {
    /** What a commit says of itself. */
    enum Commit {
        APPEND,
        DELETE,
        /** Also a delete whose commit does not say that it only deletes. */
        MERGE,
        COMPACTION,
        ROLLBACK
    }

    /** An order, and the region of its shop. */
    record JoinedOrder(Order order, int region) {}

    private final int[] regions = new int[Order.SHOPS];
    private final Map<Integer, Set<JoinedOrder>> built = new TreeMap<>();
    private final Set<Integer> frozen = new TreeSet<>();
    private Map<String, List<Order>> files = Map.of();
    private int sealedBefore = 1;

    // What has happened since the last sync.
    private final Set<Commit> commits = EnumSet.noneOf(Commit.class);
    private final Set<Integer> touched = new TreeSet<>();
    /** The days whose rows a compaction, or a delete of other rows, has moved to other files. */
    private final Set<Integer> compacted = new TreeSet<>();

    private boolean expired;
    /** The days of which some rows have left their file. */
    private final Set<Integer> rewritten = new TreeSet<>();

    List<Order> rows() {
        return files.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparing(Order::id))
                .toList();
    }

    int sealedBefore() {
        return sealedBefore;
    }

    boolean isSealed(int day) {
        return day != Order.UNDATED && day < sealedBefore;
    }

    boolean isFrozen(int day) {
        return frozen.contains(day);
    }

    int builtRows(int day) {
        return built.getOrDefault(day, Set.of()).size();
    }

    int region(int shop) {
        return regions[shop];
    }

    void seal(int before) {
        sealedBefore = before;
    }

    void moveShop(int shop, int region) {
        regions[shop] = region;
        Stream.concat(
                        rows().stream(),
                        built.values().stream().flatMap(Set::stream).map(JoinedOrder::order))
                .filter(order -> order.shop() == shop)
                .forEach(order -> touched.add(order.day()));
    }

    /** Takes the rows by file that the writer reads after a commit. */
    void commit(Commit commit, Map<String, List<Order>> next) {
        Set<Integer> moved = new TreeSet<>(daysOnlyIn(files, next));
        rewritten.addAll(moved);
        moved.addAll(daysOnlyIn(next, files));
        Set<Integer> lostRows = daysOnlyIn(asOneFile(files), asOneFile(next));
        files = next;
        commits.add(commit);
        if (commit == Commit.COMPACTION) {
            compacted.addAll(moved);
        } else if (commit == Commit.DELETE) {
            touched.addAll(lostRows);
            compacted.addAll(moved);
        } else if (commit != Commit.APPEND) {
            touched.addAll(moved);
        }
        if (compactionHidesChanges()) {
            touched.addAll(compacted);
        }
        Map<Integer, Set<JoinedOrder>> source = source();
        built.keySet().stream()
                .filter(day ->
                        isSealed(day) && source.getOrDefault(day, Set.of()).size() < builtRows(day))
                .forEach(frozen::add);
    }

    /** Iceberg's way to a snapshot that was rolled back leads through that snapshot's commits. */
    void repeatCommits() {
        commits.add(Commit.MERGE);
    }

    /** Without its history, a compaction cannot be told from a change. */
    void expire() {
        touched.addAll(compacted);
        expired = true;
    }

    /** The log does not say which of the rows that were moved a merge or a rollback has changed. */
    private boolean compactionHidesChanges() {
        return commits.contains(Commit.MERGE) || commits.contains(Commit.ROLLBACK);
    }

    /**
     * Checks which days Galena has frozen, and takes them. Besides those that lost rows, it may freeze a sealed day that
     * was rewritten and has more rows, if the commits that show that the late rows hide no deleted ones have expired.
     */
    void assertFrozen(Set<Integer> days) {
        Set<Integer> allowed = new TreeSet<>(frozen);
        if (expired) {
            source().forEach((day, rows) -> {
                if (isSealed(day) && rewritten.contains(day) && rows.size() > builtRows(day)) {
                    allowed.add(day);
                }
            });
        }
        assertThat(days).as("frozen").containsAll(frozen).isSubsetOf(allowed);
        frozen.addAll(days);
    }

    /** What a query of the cube must count: the source's rows, and those that frozen days were built from. */
    List<JoinedOrder> answer() {
        Map<Integer, Set<JoinedOrder>> days = source();
        frozen.forEach(day -> days.put(day, built.get(day)));
        return days.values().stream().flatMap(Set::stream).toList();
    }

    /** The routes that a query of all days may take. */
    Set<Route> routes() {
        if (changed().stream().anyMatch(source()::containsKey)) {
            return Set.of(Route.MIXED, Route.SOURCE);
        }
        return changed().isEmpty() && frozen.containsAll(touched) ? Set.of(Route.CUBE) : Set.of(Route.values());
    }

    /** Checks that a sync refused to remove rows just when the rules say so. */
    void assertRefusals(UpdateReport report) {
        Map<Integer, Set<JoinedOrder>> source = source();
        boolean halved = changed().stream()
                .anyMatch(day -> 2 * source.getOrDefault(day, Set.of()).size() < builtRows(day));
        assertThat(report.failures()).allMatch(failure -> failure.code() == ErrorCode.SOURCE_VANISHED);
        if (!halved || !(commits.contains(Commit.DELETE) || commits.contains(Commit.MERGE) || expired)) {
            assertThat(report.failures()).isEmpty();
        } else if (!commits.contains(Commit.ROLLBACK)) {
            assertThat(report.failures()).as("a day has vanished").isNotEmpty();
        }
    }

    /**
     * Checks what a sync did, and takes its outcome.
     *
     * @param resumed whether an interrupted sync may have done some of the work
     */
    void assertSynced(UpdateReport report, boolean resumed) {
        Map<Integer, String> done = OrdersProject.days(report, Action.BUILT);
        done.putAll(OrdersProject.days(report, Action.REMOVED));
        Set<Integer> changed = changed();
        Set<Integer> allowed = new TreeSet<>(touched);
        allowed.addAll(changed);
        allowed.removeAll(frozen);
        assertThat(done.keySet()).as("built without need").isSubsetOf(allowed);
        if (!resumed) {
            assertThat(done.keySet()).as("built").containsAll(changed);
            assertAppendsReadOnlyTheirRows(report, done, changed);
        }
        built.keySet().retainAll(frozen);
        source().forEach((day, rows) -> built.compute(day, (key, old) -> isFrozen(day) ? old : rows));
        commits.clear();
        touched.clear();
        compacted.clear();
        rewritten.clear();
        expired = false;
    }

    private void assertAppendsReadOnlyTheirRows(UpdateReport report, Map<Integer, String> done, Set<Integer> changed) {
        Map<Integer, Set<JoinedOrder>> source = source();
        for (int day : changed) {
            if (!touched.contains(day) && !compacted.contains(day)) {
                assertThat(done).containsEntry(day, builtRows(day) == 0 ? "new" : "appended");
            }
        }
        long rows = done.entrySet().stream()
                .mapToLong(day -> source.getOrDefault(day.getKey(), Set.of()).size()
                        - (day.getValue().equals("appended") ? builtRows(day.getKey()) : 0))
                .sum();
        assertThat(report.sourceRowsRead()).as("rows read for %s", done).isEqualTo(rows);
    }

    /** The days that are not frozen, and whose rows are not those that were built. */
    private Set<Integer> changed() {
        Map<Integer, Set<JoinedOrder>> source = source();
        return Stream.concat(source.keySet().stream(), built.keySet().stream())
                .filter(day -> !isFrozen(day) && !Objects.equals(source.get(day), built.get(day)))
                .collect(toSet());
    }

    private Map<Integer, Set<JoinedOrder>> source() {
        return rows().stream()
                .map(order -> new JoinedOrder(order, regions[order.shop()]))
                .collect(groupingBy(row -> row.order().day(), TreeMap::new, toSet()));
    }

    private static Map<String, List<Order>> asOneFile(Map<String, List<Order>> files) {
        return Map.of("", files.values().stream().flatMap(List::stream).toList());
    }

    private static Set<Integer> daysOnlyIn(Map<String, List<Order>> these, Map<String, List<Order>> others) {
        return these.entrySet().stream()
                .flatMap(file -> file.getValue().stream()
                        .filter(order ->
                                !others.getOrDefault(file.getKey(), List.of()).contains(order)))
                .map(Order::day)
                .collect(toSet());
    }
}
