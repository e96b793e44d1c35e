package dev.galena.cuboid;

import dev.galena.model.Cube;
import dev.galena.model.Dimension;
import dev.galena.model.LocatedText;
import dev.galena.sql.Expression;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Turns the names of a cube's dimensions into the bits of a {@link Cuboid}, and back. */
final class DimensionNames {
    private final Cube cube;
    private final Map<String, Long> bits = new LinkedHashMap<>();

    DimensionNames(Cube cube) {
        this.cube = cube;
        bits.put(cube.time().column().name(), 0L);
        for (int i = 0; i < cube.dimensions().size(); i++) {
            bits.put(cube.dimensions().get(i).name(), 1L << i);
        }
        cube.derived().forEach(derived -> bits.put(derived.name(), keysOf(derived)));
    }

    /** The bits of a name. Time has none, since every cuboid has it. A derived dimension has those of its join keys. */
    Optional<Long> find(String name) {
        return bits.entrySet().stream()
                .filter(entry -> Sql.sameName(entry.getKey(), name))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    long require(LocatedText name) {
        return find(name.value())
                .orElseThrow(() -> name.position()
                        .error("\"" + name.value() + "\" is not a dimension of " + cube.name() + "."
                                + NameSuggestions.didYouMean(name.value(), bits.keySet())));
    }

    List<String> of(long dimensions) {
        return Cuboid.indexes(dimensions)
                .mapToObj(i -> cube.dimensions().get(i).name())
                .toList();
    }

    private long keysOf(Dimension derived) {
        return cube.star().withParents(derived.expression().qualifiers()).stream()
                .flatMap(join -> join.factKeys().stream())
                .mapToLong(this::bitOf)
                .reduce(0, (first, second) -> first | second);
    }

    private long bitOf(Expression key) {
        return IntStream.range(0, cube.dimensions().size())
                .filter(i -> cube.dimensions().get(i).expression().equals(key))
                .mapToLong(i -> 1L << i)
                .sum();
    }
}
