package dev.galena.simulation;

import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One version of a fact file that has undated rows. */
record UndatedFile(String name, Set<Order> undated, Map<Integer, Set<Order>> byDay) {
    static Optional<UndatedFile> holding(Order order, DayInputs undatedInputs, RowTracker rowTracker) {
        return undatedInputs.files().entrySet().stream()
                .filter(file -> file.getValue().contains(order))
                .findFirst()
                .map(file -> new UndatedFile(
                        file.getKey(),
                        Set.copyOf(file.getValue()),
                        rowTracker.datedRowsInSameFile(order).stream()
                                .collect(Collectors.groupingBy(Order::day, Collectors.toSet()))));
    }

    /**
     * Whether the rules in docs/operations.md say that this is a later version of a recorded file. Any other file looks
     * like a new one.
     */
    boolean isRecognizedAs(UndatedFile recorded, Predicate<Integer> isFrozenDay, Predicate<Integer> hasOnlyBuiltRows) {
        boolean sameMainDay = mainDay().equals(recorded.mainDay());
        if (name.equals(recorded.name)) {
            return byDay.size() != 1
                    || recorded.byDay.keySet().containsAll(byDay.keySet())
                    || byDay.keySet().stream().allMatch(hasOnlyBuiltRows);
        }
        return (sameMainDay && mainDay().filter(isFrozenDay).isPresent())
                || (undated.equals(recorded.undated)
                        && (sameMainDay || byDay.values().stream().anyMatch(recorded.byDay::containsValue)));
    }

    private Optional<Integer> mainDay() {
        return byDay.entrySet().stream()
                .min(Comparator.comparingInt((Map.Entry<Integer, Set<Order>> day) ->
                                -day.getValue().size())
                        .thenComparing(Map.Entry::getKey))
                .map(Map.Entry::getKey);
    }
}
