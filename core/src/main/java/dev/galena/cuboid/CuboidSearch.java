package dev.galena.cuboid;

import dev.galena.engine.Cancellation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Adds cuboids greedily, each time the one with the most benefit for its price.
 *
 * <p>The price is the cuboid's share of the remaining bytes, plus its share of the remaining number of cuboids. The
 * benefit is the fall in the square root of each query's cost, relative to its cost on the base. Plain costs would
 * undervalue small cuboids, and logarithms would favour speeding up quick queries while others still read the base.
 */
final class CuboidSearch {
    /** A smaller speed-up is not worth a file. */
    private static final double MIN_SPEEDUP = 1.5;
    /** Below about this many rows, a query's time no longer depends on them. */
    private static final double MAX_OVERHEAD = 5_000;

    private static final double MIN_OVERHEAD = 100;

    private final CuboidSizeEstimator sizes;
    private final List<QueryPattern> patterns;
    private final int dimensions;
    private final double overhead;
    private final Map<Cuboid, Estimate> estimates = new HashMap<>();
    private final Map<Long, Cuboid> chosen = new TreeMap<>();
    private final double[] costs;
    private final double[] weights;

    /** A cuboid's bytes, and its cost for each query pattern that it can serve. */
    private record Estimate(double bytes, List<PatternCost> served) {}

    private record PatternCost(int pattern, double cost) {}

    /** The cuboids to start from must include the base. */
    CuboidSearch(CuboidSizeEstimator sizes, int dimensions, List<QueryPattern> patterns, Collection<Cuboid> start) {
        this.sizes = sizes;
        this.dimensions = dimensions;
        this.patterns = patterns;
        overhead = Math.min(MAX_OVERHEAD, MIN_OVERHEAD + sizes.cost(Cuboid.base(dimensions), true, false) / 200);
        weights = patterns.stream()
                .mapToDouble(pattern -> pattern.weight() / Math.sqrt(cost(Cuboid.base(dimensions), pattern)))
                .toArray();
        costs = new double[patterns.size()];
        Arrays.fill(costs, Double.POSITIVE_INFINITY);
        Cuboid.distinct(start.stream()).forEach(this::add);
    }

    List<Cuboid> chosen() {
        return List.copyOf(chosen.values());
    }

    /** The weighted mean of the query patterns' costs. */
    double meanCost() {
        return IntStream.range(0, costs.length)
                        .mapToDouble(i -> costs[i] * patterns.get(i).weight())
                        .sum()
                / patterns.stream().mapToDouble(QueryPattern::weight).sum();
    }

    /** The total weight of the query patterns that each cuboid serves best. A cuboid that serves none is absent. */
    Map<Cuboid, Double> usage() {
        Map<Cuboid, Double> usage = new HashMap<>();
        for (QueryPattern pattern : patterns) {
            chosen.values().stream()
                    .filter(cuboid -> cuboid.covers(pattern.cuboid()))
                    .min(Comparator.comparingDouble((Cuboid cuboid) -> cost(cuboid, pattern))
                            .thenComparingInt(cuboid -> Long.bitCount(cuboid.dimensions())))
                    .ifPresent(best -> usage.merge(best, pattern.weight(), Double::sum));
        }
        return usage;
    }

    /**
     * Adds cuboids while any has a benefit and fits. The best candidate is widened, a dimension at a time, while that
     * scores better.
     *
     * @param allowance the bytes to spend
     * @param maxCuboids the limit on the total number of cuboids
     */
    void extend(
            Collection<Cuboid> candidates,
            Predicate<Cuboid> allowed,
            double allowance,
            int maxCuboids,
            Cancellation cancellation) {
        Set<Cuboid> known = new LinkedHashSet<>(candidates);
        double left = allowance;
        while (true) {
            cancellation.check();
            double bytes = left;
            ToDoubleFunction<Cuboid> score =
                    cuboid -> allowed.test(cuboid) ? score(cuboid, bytes, maxCuboids - chosen.size()) : 0;
            Optional<Cuboid> found = best(known, score, 0);
            if (found.isEmpty()) {
                return;
            }
            Cuboid best = found.get();
            while (found.isPresent()) {
                best = found.get();
                List<Cuboid> wider = wider(best);
                known.addAll(wider);
                found = best(wider, score, score.applyAsDouble(best));
            }
            left -= addedBytes(best);
            add(best);
        }
    }

    private static Optional<Cuboid> best(Collection<Cuboid> cuboids, ToDoubleFunction<Cuboid> score, double toBeat) {
        Optional<Cuboid> best = Optional.empty();
        double highest = toBeat;
        for (Cuboid cuboid : cuboids) {
            double cuboidScore = score.applyAsDouble(cuboid);
            if (cuboidScore > highest) {
                best = Optional.of(cuboid);
                highest = cuboidScore;
            }
        }
        return best;
    }

    private List<Cuboid> wider(Cuboid cuboid) {
        return IntStream.range(0, dimensions)
                .filter(i -> !cuboid.has(i))
                .mapToObj(i -> new Cuboid(cuboid.dimensions() | 1L << i, cuboid.sketches()))
                .toList();
    }

    private double score(Cuboid cuboid, double bytesLeft, int cuboidsLeft) {
        Cuboid present = chosen.get(cuboid.dimensions());
        if ((present == null ? cuboidsLeft <= 0 : present.covers(cuboid)) || addedBytes(cuboid) > bytesLeft) {
            return 0;
        }
        double benefit = 0;
        for (PatternCost patternCost : estimate(cuboid).served()) {
            double cost = costs[patternCost.pattern()];
            if (cost >= MIN_SPEEDUP * patternCost.cost()) {
                benefit += weights[patternCost.pattern()] * (Math.sqrt(cost) - Math.sqrt(patternCost.cost()));
            }
        }
        return benefit / (Math.max(1, addedBytes(cuboid)) / bytesLeft + (present == null ? 1.0 / cuboidsLeft : 0));
    }

    private double addedBytes(Cuboid cuboid) {
        Cuboid present = chosen.get(cuboid.dimensions());
        return estimate(cuboid).bytes()
                - (present == null ? 0 : estimate(present).bytes());
    }

    private void add(Cuboid cuboid) {
        chosen.put(cuboid.dimensions(), cuboid);
        estimate(cuboid)
                .served()
                .forEach(patternCost ->
                        costs[patternCost.pattern()] = Math.min(costs[patternCost.pattern()], patternCost.cost()));
    }

    private Estimate estimate(Cuboid cuboid) {
        return estimates.computeIfAbsent(cuboid, key -> {
            Map<List<Boolean>, Double> byKind = new HashMap<>();
            List<PatternCost> served = new ArrayList<>();
            for (int i = 0; i < patterns.size(); i++) {
                QueryPattern pattern = patterns.get(i);
                if (cuboid.covers(pattern.cuboid())) {
                    List<Boolean> kind =
                            List.of(pattern.byPeriod(), pattern.cuboid().sketches());
                    served.add(new PatternCost(i, byKind.computeIfAbsent(kind, absent -> cost(cuboid, pattern))));
                }
            }
            return new Estimate(sizes.bytes(cuboid), served);
        });
    }

    private double cost(Cuboid cuboid, QueryPattern pattern) {
        return overhead
                + sizes.cost(cuboid, pattern.byPeriod(), pattern.cuboid().sketches());
    }
}
