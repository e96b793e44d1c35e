package dev.galena.cuboid;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;

/**
 * A kind of query, and its weight in a workload.
 *
 * @param cuboid the smallest cuboid that serves it
 * @param byPeriod whether it needs time, so that no roll-up serves it
 */
record QueryPattern(Cuboid cuboid, boolean byPeriod, double weight) {
    /** The share of queries that group by no dimension, by one, by two and so on. */
    private static final double[] WEIGHTS = {0, 0.35, 0.3, 0.2, 0.1, 0.05};

    private static final double[] SKETCH_WEIGHTS = {0, 1};
    private static final int MAX_PER_WIDTH = 200;

    /** The workload that is assumed without a query log. Most of it uses few dimensions, and half of it needs time. */
    static List<QueryPattern> defaultWorkload(int dimensions, boolean sketches) {
        double[] weights = sketches ? SKETCH_WEIGHTS : WEIGHTS;
        List<QueryPattern> patterns = new ArrayList<>();
        Random random = new Random(0);
        for (int width = 1; width < weights.length && width <= dimensions; width++) {
            SortedSet<Long> drawn = new TreeSet<>();
            // Enough draws to find every combination, if there are few.
            for (int draw = 0; draw < 20 * MAX_PER_WIDTH && drawn.size() < MAX_PER_WIDTH; draw++) {
                long bits = 0;
                while (Long.bitCount(bits) < width) {
                    bits |= 1L << random.nextInt(dimensions);
                }
                drawn.add(bits);
            }
            // A budget seldom has room for every dimension's sketches, so dimensions that are listed first weigh more.
            ToDoubleFunction<Long> share = bits -> sketches ? 1.0 / (1 + Long.numberOfTrailingZeros(bits)) : 1;
            double total = drawn.stream().mapToDouble(share).sum();
            for (long bits : drawn) {
                double weight = weights[width] * share.applyAsDouble(bits) / total / 2;
                patterns.add(new QueryPattern(new Cuboid(bits, sketches), true, weight));
                patterns.add(new QueryPattern(new Cuboid(bits, sketches), false, weight));
            }
        }
        return patterns;
    }
}
