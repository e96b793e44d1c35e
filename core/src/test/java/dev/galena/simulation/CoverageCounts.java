package dev.galena.simulation;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Counts how often each thing happened, to show that histories reach the states that they are meant to test. */
final class CoverageCounts {
    private final Map<String, Integer> counts = new TreeMap<>();

    void add(String what) {
        add(what, 1);
    }

    void add(String what, int times) {
        if (times > 0) {
            counts.merge(what, times, Integer::sum);
        }
    }

    int of(String what) {
        return counts.getOrDefault(what, 0);
    }

    Set<String> names() {
        return counts.keySet();
    }

    @Override
    public String toString() {
        return counts.toString();
    }
}
