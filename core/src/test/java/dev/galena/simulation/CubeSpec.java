package dev.galena.simulation;

import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A cube's definition in the simulated galena.yaml. {@code retention} and {@code sealAfter} are in days, and 0 leaves
 * them out.
 */
record CubeSpec(
        Set<CubeFeature> features,
        boolean moreCuboids,
        String merge,
        int retention,
        int sealAfter,
        boolean expireSealed) {
    static CubeSpec random(Random random, HistorySettings settings) {
        Set<CubeFeature> features = EnumSet.noneOf(CubeFeature.class);
        features.addAll(settings.features());
        features.removeIf(feature -> random.nextInt(4) == 0);
        return new CubeSpec(features, false, "", 0, 0, false).withPolicy(random, settings);
    }

    CubeSpec changed(Random random, HistorySettings settings) {
        List<CubeFeature> choices = List.copyOf(settings.features());
        int kind = random.nextInt(6);
        if (kind == 0) {
            return new CubeSpec(features, !moreCuboids, merge, retention, sealAfter, expireSealed);
        }
        return kind < 3 || choices.isEmpty()
                ? withPolicy(random, settings)
                : toggled(choices.get(random.nextInt(choices.size())));
    }

    private CubeSpec toggled(CubeFeature feature) {
        Set<CubeFeature> others = EnumSet.noneOf(CubeFeature.class);
        others.addAll(features);
        if (!others.remove(feature)) {
            others.add(feature);
        }
        return new CubeSpec(others, moreCuboids, merge, retention, sealAfter, expireSealed);
    }

    private CubeSpec withPolicy(Random random, HistorySettings settings) {
        return new CubeSpec(
                features,
                moreCuboids,
                List.of("week, month", "week, month", "week", "month", "").get(random.nextInt(5)),
                settings.has(EventKind.RETENTION) && random.nextInt(5) > 0 ? 3 + random.nextInt(15) : 0,
                random.nextBoolean() ? 2 + random.nextInt(12) : 0,
                random.nextInt(3) == 0);
    }

    String yaml(String name, OrdersTable table) {
        String joins = features.stream().map(feature -> feature.join).collect(Collectors.joining(" "));
        String measures = features.stream()
                .filter(CubeFeature::isMeasure)
                .map(feature -> ", " + feature + ": " + feature.sql)
                .collect(Collectors.joining());
        String cuboids = moreCuboids && features.contains(CubeFeature.CHANNEL) ? "{include: [channel]}" : "";
        return """
                  %s:
                    from: %s %s
                    time: {column: o.dt}
                    dimensions: [%s]
                    derived: [%s]
                    measures: {gmv: sum(o.amount)%s}
                    cuboids: [%s]
                    merge: [%s]
                """.formatted(name, table.from, joins, under("dimensions"), under("derived"), measures, cuboids, merge)
                + (retention > 0 ? "    retention: " + retention + "d\n    expire_sealed: " + expireSealed + "\n" : "")
                + (sealAfter > 0 ? "    seal_after: " + sealAfter + "d\n" : "");
    }

    private String under(String key) {
        return features.stream()
                .filter(feature -> feature.key.equals(key))
                .map(feature -> feature.sql)
                .collect(Collectors.joining(", "));
    }
}
