package dev.galena.differential;

import java.util.List;
import java.util.stream.Collectors;

/**
 * A generated cube.
 *
 * @param attributes the stored and the derived dimensions
 */
record RandomCube(
        String name,
        String from,
        List<TestSchema.Join> joins,
        List<TestSchema.Dimension> dimensions,
        List<TestSchema.Measure> measures,
        String yaml) {

    static RandomCube generate(String name, SeededRandom random, TimeSpan span) {
        List<TestSchema.Dimension> dimensions = random.sample(TestSchema.DIMENSIONS, random.between(2, 6));
        List<TestSchema.Dimension> derived = dimensions.stream()
                .skip(1)
                .filter(dimension -> dimension.sql().matches("[ias]\\..*") && random.chance(35))
                .toList();
        List<TestSchema.Dimension> stored = dimensions.stream()
                .filter(dimension -> !derived.contains(dimension))
                .toList();
        List<TestSchema.Measure> measures = random.sample(TestSchema.MEASURES, random.between(4, 13));
        List<TestSchema.Join> joins = TestSchema.joinsOf(declare(dimensions)
                + measures.stream().map(TestSchema.Measure::sql).toList());
        String from = "facts f"
                + joins.stream()
                        .map(join -> (random.chance(80) ? " LEFT" : "") + " JOIN " + join.table() + " " + join.alias()
                                + " ON " + String.join(" AND ", join.conditions()))
                        .collect(Collectors.joining());
        String yaml = "  " + name + ":\n    from: " + from
                + "\n    time: {column: f.t, grain: " + span.grain()
                + span.column()
                        .format()
                        .map(format -> ", format: \"" + format + "\"")
                        .orElse("")
                + "}\n    dimensions: " + declare(stored)
                + (derived.isEmpty() ? "" : "\n    derived: " + declare(derived))
                + "\n    measures:\n"
                + measures.stream().map(measure -> declare(measure, random)).collect(Collectors.joining())
                + cuboids(stored, stored.size() + 2 * derived.size(), random)
                + (random.chance(25) ? "    merge: []\n" : "");
        return new RandomCube(name, from, joins, dimensions, measures, yaml);
    }

    /** The dimensions of its joined tables, stored or not. */
    List<TestSchema.Dimension> joinedDimensions() {
        return TestSchema.DIMENSIONS.stream()
                .filter(dimension -> !TestSchema.joinsOf(dimension.sql()).isEmpty()
                        && joins.containsAll(TestSchema.joinsOf(dimension.sql())))
                .toList();
    }

    boolean has(String measure) {
        return measures.stream().anyMatch(own -> own.name().equals(measure));
    }

    private static String declare(List<TestSchema.Dimension> dimensions) {
        return dimensions.stream()
                .map(dimension -> '"' + dimension.sql() + " AS " + dimension.name() + '"')
                .toList()
                .toString();
    }

    private static String declare(TestSchema.Measure measure, SeededRandom random) {
        String overTime = TestSchema.OVER_TIME.get(measure.name());
        String setting = overTime != null
                ? ", over_time: " + overTime
                : measure.name().equals("rough") && random.chance(50) ? ", precision: " + random.between(10, 16) : "";
        return "      " + measure.name() + ": {sql: \"" + measure.sql() + "\"" + setting + "}\n";
    }

    private static String cuboids(List<TestSchema.Dimension> stored, int keys, SeededRandom random) {
        if (random.chance(40)) {
            return "";
        }
        if (keys <= 3) {
            return "    cuboids: all\n";
        }
        List<String> names =
                stored.stream().limit(3).map(TestSchema.Dimension::name).toList();
        String rule = names.size() < 3
                ? "max: 1"
                : random.pick(
                        "max: 1",
                        "mandatory: " + names.subList(0, 1),
                        "hierarchy: [" + names + "]",
                        "joint: [" + names.subList(1, 3) + "]");
        return "    cuboids: [{include: " + names + ", " + rule + "}]\n";
    }
}
