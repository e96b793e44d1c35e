package dev.galena.simulation;

import dev.galena.testing.Project;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** The joined tables, kept both as Java values and as files. Each change returns a line for the log. */
final class DimensionTables {
    private final Project project;
    private final Random random;
    private final Set<CubeFeature> joinable;
    private final Map<Integer, String> categories = new TreeMap<>();
    private final Map<Integer, String> products = new TreeMap<>();
    private final NavigableMap<Integer, Map<Integer, String>> regions = new TreeMap<>();
    private final Map<Integer, NavigableMap<Integer, String>> users = new TreeMap<>();
    private boolean emptied;

    /** Writes files only for the joins that the history can use. */
    DimensionTables(Project project, Random random, Set<CubeFeature> joinable) {
        this.project = project;
        this.random = random;
        this.joinable = joinable;
        for (int key = 0; key < Order.KEYS - 2; key++) {
            categories.put(key, label());
            products.put(key, label());
            users.put(key, new TreeMap<>(Map.of(0, label())));
        }
        write(CubeFeature.CITY, "regions/dt=2023-01-01/none.parquet", "SELECT 0 region, '' city LIMIT 0");
        writeCategories();
        writeProducts();
        writeUsers();
    }

    /** The value that an order now joins in a table. */
    Optional<String> find(CubeFeature join, Order order) {
        return switch (join) {
            case DEPARTMENT -> Optional.ofNullable(emptied ? null : categories.get(order.category()));
            case PRODUCT -> Optional.ofNullable(products.get(order.product()));
            case CITY -> Optional.ofNullable(regions.get(order.day())).map(cities -> cities.get(order.region()));
            case LEVEL ->
                Optional.ofNullable(users.get(order.customer()))
                        .map(versions -> versions.floorEntry(order.day()))
                        .map(Map.Entry::getValue);
            default -> throw new IllegalArgumentException(join + " is no join");
        };
    }

    JoinedOrder join(Order order) {
        Map<CubeFeature, String> joined = new EnumMap<>(CubeFeature.class);
        CubeFeature.STORED_JOINS.forEach(join -> find(join, order).ifPresent(value -> joined.put(join, value)));
        return new JoinedOrder(order, joined);
    }

    boolean hasSnapshot(int day) {
        return regions.containsKey(day);
    }

    Set<CubeFeature> emptyJoins() {
        Set<CubeFeature> empty = EnumSet.noneOf(CubeFeature.class);
        if (emptied) {
            empty.add(CubeFeature.DEPARTMENT);
        }
        if (regions.isEmpty()) {
            empty.add(CubeFeature.CITY);
        }
        return empty;
    }

    String change(int day) {
        List<CubeFeature> joins =
                joinable.stream().filter(feature -> !feature.join.isEmpty()).toList();
        return switch (joins.isEmpty() ? CubeFeature.PRODUCT : joins.get(random.nextInt(joins.size()))) {
            case DEPARTMENT -> "category " + change(categories) + writeCategories();
            case CITY -> random.nextInt(4) == 0 ? deleteSnapshot(day) : writeSnapshot(day);
            case LEVEL -> changeUser(day);
            default -> "product " + change(products) + writeProducts();
        };
    }

    /**
     * Empties the categories, as a job does while it overwrites them. If they are empty already, lets that job finish.
     */
    String emptyOrRefill() {
        if (emptied) {
            return "refill" + writeCategories();
        }
        emptied = true;
        project.delete("categories").text("categories/_temporary/0", "");
        return "empty the categories";
    }

    String writeSnapshot(int day) {
        Map<Integer, String> cities = regions.computeIfAbsent(day, key -> new TreeMap<>(categories));
        return "region " + change(cities)
                + writeLookup(CubeFeature.CITY, "regions/dt=" + Days.text(day) + "/0.parquet", "region, city", cities);
    }

    String deleteSnapshot(int day) {
        regions.remove(day);
        project.delete("regions/dt=" + Days.text(day));
        return "delete the snapshot of day " + day;
    }

    /** Closes a customer's version and opens another, or adds a customer. */
    private String changeUser(int day) {
        int customer = random.nextInt(Order.KEYS + 2);
        users.computeIfAbsent(customer, key -> new TreeMap<>()).put(day, label());
        writeUsers();
        return "customer " + customer + " from day " + day;
    }

    private String change(Map<Integer, String> table) {
        int key = random.nextInt(Order.KEYS + 2);
        table.put(key, label());
        if (table.size() > 2 && random.nextInt(5) == 0) {
            table.remove(key);
        }
        return key + " = " + table.get(key);
    }

    private String writeCategories() {
        emptied = false;
        return writeLookup(CubeFeature.DEPARTMENT, "categories/0.parquet", "category, department", categories);
    }

    private String writeProducts() {
        return writeLookup(CubeFeature.PRODUCT, "products.parquet", "product, title", products);
    }

    private String writeLookup(CubeFeature join, String file, String columns, Map<Integer, String> table) {
        write(
                join,
                file,
                SimulatedSource.values(
                        table.entrySet().stream().map(row -> row.getKey() + ", '" + row.getValue() + "'"), columns));
        return " in " + file;
    }

    private void writeUsers() {
        List<String> rows = new ArrayList<>();
        users.forEach((customer, versions) ->
                versions.forEach((from, level) -> rows.add(customer + ", '" + level + "', " + Days.literal(from) + ", "
                        + Days.literal(Objects.requireNonNullElse(versions.higherKey(from), Days.UNDATED)))));
        write(
                CubeFeature.LEVEL,
                "users.parquet",
                SimulatedSource.values(rows.stream(), "customer, level, valid_from, valid_to"));
    }

    private void write(CubeFeature join, String file, String select) {
        if (joinable.contains(join)) {
            project.write(file, select);
        }
    }

    private String label() {
        return "v" + random.nextInt(4);
    }
}
