package dev.galena.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Tracks every row that was ever written to a fact file, and what has happened to it. */
final class RowTracker {
    private final Map<Order, Status> statuses = new HashMap<>();
    private final Map<Order, List<Order>> datedRowsInFile = new HashMap<>();
    private final Map<Order, Set<Integer>> daysEverInFile = new HashMap<>();
    private final Set<Order> compacted = new HashSet<>();
    private final Set<Integer> corrected = new HashSet<>();
    private final Map<String, Set<Order>> onlyCopies = new HashMap<>();

    enum Status {
        IN_SOURCE,
        /** Its file was written again with another row in its place. */
        REPLACED,
        /** Its file was written again without it. */
        TAKEN_OUT,
        /** It was deleted with its file, or with all the rows of its day in that file. */
        DELETED
    }

    void setStatus(List<Order> orders, Status status) {
        orders.forEach(order -> statuses.put(order, status));
    }

    /** Notes the content of a file. */
    void write(List<Order> orders) {
        setStatus(orders, Status.IN_SOURCE);
        List<Order> dated =
                orders.stream().filter(order -> order.day() != Days.UNDATED).toList();
        for (Order order : orders) {
            datedRowsInFile.put(order, dated);
            daysEverInFile
                    .computeIfAbsent(order, key -> new HashSet<>())
                    .addAll(dated.stream().map(Order::day).toList());
        }
    }

    /** The dated rows of the file that has a row, or last had it. */
    List<Order> datedRowsInSameFile(Order order) {
        return datedRowsInFile.getOrDefault(order, List.of());
    }

    /** The days of all the files that have had a row. */
    Set<Integer> daysEverInSameFile(Order order) {
        return daysEverInFile.getOrDefault(order, Set.of());
    }

    /** Notes that these rows now share a file with those of other files. */
    void compact(List<Order> orders) {
        compacted.addAll(orders);
    }

    boolean wasCompacted(Order order) {
        return compacted.contains(order);
    }

    void correct(int id) {
        corrected.add(id);
    }

    boolean isDeleted(Order order) {
        return statuses.get(order) == Status.DELETED;
    }

    /** Whether a row is no longer in any file, and no correction has replaced it. */
    boolean isMissing(Order order) {
        return statuses.get(order) != Status.IN_SOURCE && !corrected.contains(order.id());
    }

    /**
     * The missing rows that make a day partial. A replaced row does not count, since the day is complete in its newer
     * version.
     */
    Set<Order> missing(int day) {
        return statuses.keySet().stream()
                .filter(order -> order.day() == day && isMissing(order) && statuses.get(order) != Status.REPLACED)
                .collect(Collectors.toSet());
    }

    /** Notes the rows of which a cube has the only copy, before a command runs. */
    void recordOnlyCopies(ExpectedCube cube) {
        Set<Order> orders = statuses.keySet().stream()
                .filter(this::isMissing)
                .filter(order -> cube.holds(order) && cube.mustKeep(order))
                .collect(Collectors.toSet());
        onlyCopies.put(cube.name(), orders);
    }

    /** An undated row is removed together with the days of its file. */
    private boolean wentWithItsFile(Order order, ExpectedCube cube, Set<Integer> confirmed) {
        List<Order> dated = datedRowsInSameFile(order);
        return order.day() == Days.UNDATED
                && !dated.isEmpty()
                && dated.stream().allMatch(other -> confirmed.contains(other.day()) && !cube.holds(other));
    }

    /** Checks after a command that the cube still has those rows, except on the days whose removal was confirmed. */
    void assertNothingLost(ExpectedCube cube, Set<Integer> confirmed) {
        assertThat(onlyCopies.getOrDefault(cube.name(), Set.of()).stream()
                        .filter(order -> !cube.holds(order) && !confirmed.contains(order.day()))
                        .filter(order -> !wentWithItsFile(order, cube, confirmed)))
                .as("rows whose only copy %s removed unasked", cube.name())
                .isEmpty();
    }
}
