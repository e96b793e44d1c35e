package dev.galena.simulation;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Everything that one day is built from.
 *
 * @param files its rows in each fact file, before corrections
 * @param rows its rows after corrections
 * @param snapshot whether it has a snapshot of the regions
 * @param emptyJoins the joins whose tables have no rows at all
 */
record DayInputs(
        Map<String, Set<Order>> files, Map<Order, JoinedOrder> rows, boolean snapshot, Set<CubeFeature> emptyJoins) {
    static final DayInputs NONE = new DayInputs(Map.of(), Map.of(), false, Set.of());

    boolean exist() {
        return !files.isEmpty() || !rows.isEmpty();
    }

    Set<Order> orders() {
        return rows.keySet();
    }

    Set<Set<Order>> rowsByFile() {
        return Set.copyOf(files.values());
    }

    Set<Order> uncorrected() {
        return files.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    }

    /** The part that comes from these files, without the rows that corrections add. */
    DayInputs only(Predicate<String> names) {
        Map<String, Set<Order>> some = new TreeMap<>(files);
        some.keySet().removeIf(names.negate());
        return new DayInputs(
                some,
                some.values().stream()
                        .flatMap(Set::stream)
                        .filter(rows::containsKey)
                        .collect(Collectors.toMap(order -> order, rows::get)),
                snapshot,
                emptyJoins);
    }
}
