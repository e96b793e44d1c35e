package dev.galena.cuboid;

import dev.galena.catalog.CuboidChoice;
import dev.galena.catalog.QueryLog;
import dev.galena.engine.Cancellation;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Proposes cuboids to add and drop, given the query log. It estimates sizes from the cube's own files, and reads no
 * source.
 */
public final class CuboidAdvisor {
    /** With fewer logged queries, a cuboid that none used is dropped only to make room. */
    private static final int MIN_QUERIES_TO_DROP = 50;
    /** Only this many of the most frequent query patterns are considered. */
    private static final int MAX_PATTERNS = 1_000;

    private static final int MAX_CUBOIDS = 64;
    /** The search is repeated, because a cuboid that it leaves unused frees space for another. */
    private static final int ROUNDS = 3;

    private final CuboidLayout layout;
    private final DimensionNames names;
    private final CuboidChoiceCodec codec;
    private final CuboidSizeEstimator sizes;
    private final List<QueryPattern> patterns;
    private final Cancellation cancellation;

    /** Advice, and the choice to store in order to follow it. */
    public record Proposal(CuboidAdvice advice, CuboidChoice choice) {}

    private CuboidAdvisor(
            CuboidLayout layout, CuboidSizeEstimator sizes, List<QueryPattern> patterns, Cancellation cancellation) {
        this.layout = layout;
        this.sizes = sizes;
        this.patterns = patterns;
        this.cancellation = cancellation;
        names = new DimensionNames(layout.cube());
        codec = new CuboidChoiceCodec(layout);
    }

    public static Proposal propose(
            Snapshot snapshot, CubeStatus status, List<QueryLog.Entry> log, Cancellation cancellation) {
        CuboidChoice choice = status.state().settings().choice().orElse(CuboidChoice.NONE);
        List<QueryPattern> patterns = patterns(status.layout(), log);
        Optional<Sample> sample =
                patterns.isEmpty() ? Optional.empty() : new Sampler(snapshot, status, cancellation).fromCube();
        if (sample.isEmpty()) {
            return new Proposal(new CuboidAdvice(queryCount(patterns), List.of(), List.of(), 1), choice);
        }
        DataVolume volume = DataVolume.of(snapshot, status);
        return new CuboidAdvisor(
                        status.layout(),
                        new CuboidSizeEstimator(status.layout(), sample.get(), volume),
                        patterns,
                        cancellation)
                .propose(choice, (double) volume.totalRows() / volume.windowRows());
    }

    /**
     * The patterns of the queries that this cube served, weighted by their count. Entries that name a dimension which
     * has left the model are ignored.
     */
    private static List<QueryPattern> patterns(CuboidLayout layout, List<QueryLog.Entry> log) {
        DimensionNames names = new DimensionNames(layout.cube());
        Map<QueryPattern, Integer> counts = new LinkedHashMap<>();
        for (QueryLog.Entry entry : log) {
            List<Long> bits = entry.needs().stream()
                    .flatMap(name -> names.find(name).stream())
                    .toList();
            if (entry.cube()
                            .filter(cube -> Sql.sameName(cube, layout.cube().name()))
                            .isPresent()
                    && entry.reason().isEmpty()
                    && bits.size() == entry.needs().size()) {
                // A filter on time that cuts through segments cannot use roll-ups either. The cuboid that served it
                // then has time.
                boolean byPeriod = entry.byPeriod()
                        || entry.cuboid()
                                .contains(layout.timeKeys().get(0).dimension().name());
                long dimensions = bits.stream().reduce(0L, (first, second) -> first | second);
                Cuboid cuboid = new Cuboid(dimensions, entry.sketches() && layout.hasSketches());
                counts.merge(new QueryPattern(cuboid, byPeriod, 0), 1, Integer::sum);
            }
        }
        return counts.entrySet().stream()
                .sorted(Map.Entry.<QueryPattern, Integer>comparingByValue().reversed())
                .limit(MAX_PATTERNS)
                .map(counted -> new QueryPattern(
                        counted.getKey().cuboid(), counted.getKey().byPeriod(), counted.getValue()))
                .toList();
    }

    private static int queryCount(List<QueryPattern> patterns) {
        return (int) patterns.stream().mapToDouble(QueryPattern::weight).sum();
    }

    private Proposal propose(CuboidChoice choice, double windows) {
        List<Cuboid> before = codec.cuboids(choice);
        // A cube that is over its budget already may swap cuboids, but not grow.
        double maxBytes = Math.max(
                sizes.bytes(before),
                sizes.bytes(codec.required())
                        + sizes.allowance(codec.budget(), codec.required()).total());
        int maxCuboids = Math.max(MAX_CUBOIDS, before.size());
        List<Cuboid> used = used(search(before));
        for (int round = 0; round < ROUNDS; round++) {
            CuboidSearch search = search(used);
            search.extend(
                    patterns.stream().map(QueryPattern::cuboid).toList(),
                    cuboid -> true,
                    maxBytes - sizes.bytes(used),
                    maxCuboids,
                    cancellation);
            used = used(search);
        }
        List<Cuboid> after = queryCount(patterns) < MIN_QUERIES_TO_DROP
                ? withUnusedThatFit(used, before, maxBytes, maxCuboids)
                : used;

        CuboidSearch result = search(after);
        Map<Cuboid, Double> usage = result.usage();
        List<Cuboid> added =
                after.stream().filter(cuboid -> !before.contains(cuboid)).toList();
        List<Cuboid> dropped = before.stream()
                .filter(cuboid -> sameDimensions(after, cuboid).isEmpty())
                .toList();
        CuboidAdvice advice = new CuboidAdvice(
                queryCount(patterns),
                added.stream()
                        .map(cuboid -> item(
                                cuboid,
                                windows * (sizes.bytes(cuboid) - sizes.bytes(sameDimensions(before, cuboid))),
                                usage.getOrDefault(cuboid, 0.0)))
                        .sorted(Comparator.comparingInt(CuboidAdvice.Item::queries)
                                .reversed())
                        .toList(),
                dropped.stream()
                        .map(cuboid -> item(cuboid, windows * sizes.bytes(cuboid), 0))
                        .toList(),
                search(before).meanCost() / result.meanCost());
        return new Proposal(
                advice,
                advice.changesCuboids()
                        ? choice.withAdvised(codec.mergeAdvice(choice.advised(), added, dropped))
                        : choice);
    }

    /** Puts back the unused cuboids that still fit, smallest first. */
    private List<Cuboid> withUnusedThatFit(List<Cuboid> used, List<Cuboid> before, double maxBytes, int maxCuboids) {
        List<Cuboid> kept = new ArrayList<>(used);
        double left = maxBytes - sizes.bytes(used);
        for (Cuboid unused : before.stream()
                .sorted(Comparator.comparingDouble(cuboid -> sizes.bytes(cuboid)))
                .toList()) {
            // One byte of slack, because sums taken in another order round differently.
            if (sameDimensions(used, unused).isEmpty() && sizes.bytes(unused) <= left + 1 && kept.size() < maxCuboids) {
                kept.add(unused);
                left -= sizes.bytes(unused);
            }
        }
        return kept;
    }

    private static List<Cuboid> sameDimensions(List<Cuboid> among, Cuboid cuboid) {
        return among.stream()
                .filter(other -> other.dimensions() == cuboid.dimensions())
                .toList();
    }

    private List<Cuboid> used(CuboidSearch search) {
        return Cuboid.distinct(Stream.concat(codec.required().stream(), search.usage().keySet().stream()));
    }

    private CuboidSearch search(List<Cuboid> start) {
        return new CuboidSearch(sizes, layout.dimensions().size(), patterns, start);
    }

    private CuboidAdvice.Item item(Cuboid cuboid, double bytes, double queries) {
        return new CuboidAdvice.Item(
                names.of(cuboid.dimensions()), cuboid.sketches(), Math.round(bytes), (int) queries);
    }
}
