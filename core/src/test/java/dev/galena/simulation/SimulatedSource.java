package dev.galena.simulation;

import dev.galena.simulation.RowTracker.Status;
import dev.galena.testing.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The source tables, kept both as Java values and as files. Each change returns a line for the log. */
final class SimulatedSource {
    static final String SHOP = "shop";
    private static final int TICKETS = 2000;

    private final Project project;
    private final Random random;
    private final HistorySettings settings;
    private final RowTracker rowTracker;
    private final DimensionTables dimensions;
    private final NavigableMap<String, List<Order>> files = new TreeMap<>();
    private final NavigableMap<String, List<Order>> deleted = new TreeMap<>();
    private final Map<Integer, Optional<Order>> corrections = new TreeMap<>();
    private final Map<OrdersTable, NavigableMap<Integer, DayInputs>> inputs = new HashMap<>();
    private final Set<Order> shopOrders = new HashSet<>();
    private String ordersFolder = "orders";
    private int today;
    private int serial;

    SimulatedSource(Project project, Random random, HistorySettings settings, RowTracker rowTracker) {
        this.project = project;
        this.random = random;
        this.settings = settings;
        this.rowTracker = rowTracker;
        dimensions = new DimensionTables(project, random, settings.features());
        today = settings.firstDay() - 1;
        project.text("fixes/_empty", "");
        writeWithoutRows(ordersFolder);
        if (settings.has(EventKind.SHARED_FILES)) {
            writeWithoutRows(SHOP);
            project.write(
                    "tickets.parquet",
                    "SELECT range::INT order_id, DATE '2024-01-01' opened FROM range(" + TICKETS + ")");
        }
    }

    /** Writes a file without rows, so that the table keeps its columns whatever is deleted later. */
    private void writeWithoutRows(String table) {
        project.write(
                table + (settings.partitioned() ? "/dt=2023-01-01" : "") + "/none.parquet",
                orders(List.of(order(0))) + " LIMIT 0");
    }

    boolean isPartitioned() {
        return settings.partitioned();
    }

    /** The folder of the orders. */
    String ordersFolder() {
        return ordersFolder;
    }

    int today() {
        return today;
    }

    NavigableSet<Integer> days(OrdersTable table) {
        return new TreeSet<>(byDay(table).keySet());
    }

    /** Usually a day with data, if there is one, and sometimes a day without. */
    int randomDay() {
        List<Integer> days = List.copyOf(days(OrdersTable.UNION).tailSet(0));
        return days.isEmpty() || random.nextInt(4) == 0 ? Math.max(1, today - random.nextInt(20)) : pick(days);
    }

    DayInputs inputs(OrdersTable table, int day) {
        return Optional.ofNullable(byDay(table).get(day)).orElse(DayInputs.NONE);
    }

    boolean includes(OrdersTable table, Order order) {
        return table == OrdersTable.UNION || !shopOrders.contains(order);
    }

    Optional<String> find(CubeFeature join, Order order) {
        return dimensions.find(join, order);
    }

    boolean hasSnapshot(int day) {
        return dimensions.hasSnapshot(day);
    }

    Set<CubeFeature> emptyJoins() {
        return dimensions.emptyJoins();
    }

    String changeDimensions(Function<DimensionTables, String> change) {
        String line = change.apply(dimensions);
        inputs.clear();
        return line;
    }

    String append(int skipped) {
        today += 1 + skipped;
        dimensions.writeSnapshot(today);
        return addFile(today);
    }

    String addFile(int day) {
        String table = settings.has(EventKind.SHARED_FILES) && random.nextInt(4) == 0 ? SHOP : ordersFolder;
        String name = table + "/" + (isPartitioned() ? "dt=" + Days.text(day) + "/" : "") + ++serial + ".parquet";
        List<Order> orders = new ArrayList<>(List.of(order(day)));
        while (random.nextInt(4) > 0) {
            int kind = isPartitioned() ? -1 : random.nextInt(8);
            boolean undated = kind == 0 && settings.has(EventKind.UNDATED_ROWS);
            orders.add(
                    order(undated ? Days.UNDATED : kind == 1 && settings.has(EventKind.LATE_ROWS) ? randomDay() : day));
        }
        return put(name, orders);
    }

    /** Replaces, adds or takes out one row of a file. */
    String rewrite() {
        return withFile(name -> {
            List<Order> orders = new ArrayList<>(files.get(name));
            Order old = pick(orders);
            int kind = random.nextInt(3);
            if (kind > 0) {
                orders.add(order(old.day()));
            }
            if (kind < 2 && orders.size() > 1) {
                orders.remove(old);
                rowTracker.setStatus(List.of(old), kind == 0 ? Status.TAKEN_OUT : Status.REPLACED);
            }
            return put(name, orders);
        });
    }

    /** Writes a file again as it was, perhaps under another name. */
    String touch() {
        return withFile(name -> {
            String target = random.nextBoolean() ? name : name.replaceAll("\\d+\\.parquet", ++serial + ".parquet");
            return "remove " + name + ", " + put(target, remove(name));
        });
    }

    /** Makes one file of all those that have rows of a day. */
    String compact() {
        List<String> names =
                List.copyOf(inputs(OrdersTable.ORDERS, randomDay()).files().keySet());
        if (names.size() < 2) {
            return touch();
        }
        List<Order> orders =
                names.stream().flatMap(name -> remove(name).stream()).toList();
        rowTracker.compact(orders);
        return "compact " + names + ", " + put(names.get(0), orders);
    }

    /** Moves the folder of the orders. The caller must then write the model again. */
    String move() {
        String old = ordersFolder + "/";
        ordersFolder = "orders" + ++serial;
        try {
            Files.move(project.path(old), project.path(ordersFolder));
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
        for (Map<String, List<Order>> some : List.of(files, deleted)) {
            List.copyOf(some.keySet()).stream()
                    .filter(name -> name.startsWith(old))
                    .forEach(name -> some.put(ordersFolder + "/" + name.substring(old.length()), some.remove(name)));
        }
        inputs.clear();
        return "move " + old + " to " + ordersFolder;
    }

    String deleteFile() {
        return withFile(this::delete);
    }

    /** Deletes a day's files, and perhaps lets a late one of a single row arrive. */
    String deleteDay(int day, boolean late) {
        List<String> names = List.copyOf(inputs(OrdersTable.ORDERS, day).files().keySet());
        names.forEach(this::delete);
        String name =
                ordersFolder + "/" + (isPartitioned() ? "dt=" + Days.text(day) + "/" : "") + ++serial + ".parquet";
        return "delete " + names + (late ? ", " + put(name, List.of(order(day))) : "");
    }

    /** Brings a deleted file back, as from a backup of the source. */
    String undelete() {
        if (deleted.isEmpty()) {
            return append(0);
        }
        String name = pick(List.copyOf(deleted.keySet()));
        return "undelete, " + put(name, deleted.remove(name));
    }

    /**
     * Deletes a table's files and the snapshots that lie within these days, as a raw table's own retention would.
     *
     * @param whole whether to delete them all, or to leave some
     */
    String purge(OrdersTable table, Set<Integer> days, boolean whole) {
        List<String> done = new ArrayList<>();
        for (String name : List.copyOf(files.keySet())) {
            Map<Boolean, List<Order>> old =
                    files.get(name).stream().collect(Collectors.partitioningBy(order -> days.contains(order.day())));
            if (!table.includes(name) || old.get(true).isEmpty() || (!whole && random.nextBoolean())) {
                continue;
            }
            if (old.get(false).stream().allMatch(order -> order.day() == Days.UNDATED)) {
                done.add(delete(name));
            } else if (settings.has(EventKind.REWRITES)) {
                rowTracker.setStatus(old.get(true), Status.DELETED);
                done.add("trim, " + put(name, old.get(false)));
            }
        }
        if (random.nextBoolean() && settings.features().contains(CubeFeature.CITY)) {
            Days.where(days, day -> hasSnapshot(day) && (whole || random.nextBoolean()))
                    .forEach(day -> done.add(changeDimensions(tables -> tables.deleteSnapshot(day))));
        }
        return "purge " + done;
    }

    /** Updates, moves, deletes or inserts a row. */
    String correct() {
        List<Order> known = Stream.concat(
                        files.keySet().stream()
                                .filter(OrdersTable.ORDERS::includes)
                                .flatMap(name -> files.get(name).stream()),
                        liveCorrections())
                .toList();
        Order old = known.isEmpty() || random.nextInt(5) == 0 ? order(randomDay()) : pick(known);
        Order fix = Order.random(old.id(), random.nextInt(3) == 0 ? randomDay() : old.day(), random);
        boolean isDeletion = random.nextInt(4) == 0;
        corrections.put(fix.id(), isDeletion ? Optional.empty() : Optional.of(fix));
        rowTracker.correct(fix.id());
        inputs.clear();
        project.write(
                "fixes/" + ++serial + ".parquet",
                "SELECT *, " + serial + " revision, " + isDeletion + " is_deleted "
                        + values(Stream.of(fix.values()), Order.COLUMNS));
        return "correct order " + old.id() + " of day " + old.day() + (isDeletion ? ": deleted" : ": day " + fix.day());
    }

    static String values(Stream<String> rows, String columns) {
        return "FROM (VALUES (" + rows.collect(Collectors.joining("), (")) + ")) t(" + columns + ")";
    }

    private NavigableMap<Integer, DayInputs> byDay(OrdersTable table) {
        return inputs.computeIfAbsent(table, key -> {
            NavigableMap<Integer, DayInputs> days = new TreeMap<>();
            Function<Order, DayInputs> of = order -> days.computeIfAbsent(
                    order.day(),
                    day -> new DayInputs(new TreeMap<>(), new HashMap<>(), hasSnapshot(day), emptyJoins()));
            files.keySet().stream().filter(table::includes).forEach(name -> {
                for (Order order : files.get(name)) {
                    of.apply(order)
                            .files()
                            .computeIfAbsent(name, file -> new HashSet<>())
                            .add(order);
                    if (!corrections.containsKey(order.id())) {
                        of.apply(order).rows().put(order, dimensions.join(order));
                    }
                }
            });
            liveCorrections().forEach(order -> of.apply(order).rows().put(order, dimensions.join(order)));
            return days;
        });
    }

    private String put(String name, List<Order> orders) {
        files.put(name, orders);
        rowTracker.write(orders);
        if (name.startsWith(SHOP)) {
            shopOrders.addAll(orders);
        }
        inputs.clear();
        project.write(name, orders(orders));
        return "write " + name + " with days " + orders.stream().map(Order::day).toList();
    }

    private String delete(String name) {
        deleted.put(name, remove(name));
        rowTracker.setStatus(deleted.get(name), Status.DELETED);
        return "delete " + name;
    }

    private List<Order> remove(String name) {
        project.delete(name);
        inputs.clear();
        return files.remove(name);
    }

    private String orders(List<Order> orders) {
        return "SELECT * " + (isPartitioned() ? "EXCLUDE (dt) " : "")
                + values(orders.stream().map(Order::values), Order.COLUMNS);
    }

    private String withFile(UnaryOperator<String> change) {
        return files.isEmpty() ? append(0) : change.apply(pick(List.copyOf(files.keySet())));
    }

    private Stream<Order> liveCorrections() {
        return corrections.values().stream().flatMap(Optional::stream);
    }

    private Order order(int day) {
        if (++serial >= TICKETS) {
            throw new IllegalStateException("The history is too long for the table of tickets.");
        }
        return Order.random(serial, day, random);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
