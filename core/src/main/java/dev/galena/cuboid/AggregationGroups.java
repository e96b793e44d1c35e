package dev.galena.cuboid;

import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.CubeDefinition.Group;
import dev.galena.model.LocatedText;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists the combinations of dimensions that a {@code cuboids} key asks for, in time proportional to their number. */
final class AggregationGroups {
    /** Each cuboid is a file in each segment. */
    static final int MAX_CUBOIDS = 1024;

    private final DimensionNames names;
    private final long base;
    private final SortedSet<Long> found = new TreeSet<>();

    private AggregationGroups(Cube cube) {
        names = new DimensionNames(cube);
        base = Cuboid.base(cube.dimensions().size()).dimensions();
        found.add(0L);
        found.add(base);
    }

    /**
     * The combinations as bit sets. They always include the base and the apex, which are the only ones if the key is
     * absent.
     */
    static SortedSet<Long> combinations(Cube cube) {
        AggregationGroups groups = new AggregationGroups(cube);
        if (cube.definition().cuboids() instanceof CubeDefinition.All all) {
            groups.add(new Group(all.position(), List.of(), List.of(), List.of(), List.of(), OptionalInt.empty()));
        } else if (cube.definition().cuboids() instanceof CubeDefinition.Groups declared) {
            declared.groups().forEach(groups::add);
        }
        return groups.found;
    }

    private void add(Group group) {
        long included = group.include().isEmpty() ? base : bits(group.include());
        requireConsistent(group, included);
        long mandatory = bits(group.mandatory());
        // A unit is a hierarchy, a joint set or a free dimension, and counts as one dimension towards `max`. A
        // combination has one of its forms, such as a prefix of the hierarchy, or none.
        List<List<Long>> units = new ArrayList<>();
        group.hierarchy().forEach(levels -> units.add(prefixes(levels)));
        group.joint().forEach(members -> units.add(List.of(bits(members))));
        long inRules = units.stream().flatMap(List::stream).reduce(mandatory, (first, second) -> first | second);
        Cuboid.indexes(included & ~inRules).forEach(i -> units.add(List.of(1L << i)));
        List<List<Long>> forms = units.stream()
                .map(unit -> unit.stream().filter(form -> form != 0).distinct().toList())
                .toList();
        combine(group, forms, mandatory, group.max().orElse(forms.size()));
    }

    private void combine(Group group, List<List<Long>> units, long chosen, int unitsLeft) {
        if (found.add(chosen) && found.size() > MAX_CUBOIDS) {
            throw group.position()
                    .error("\"cuboids\" comes to more than " + MAX_CUBOIDS + " cuboids, which is the limit. Remove"
                            + " the key so that Galena chooses, or use groups that are narrowed by `max`,"
                            + " `mandatory`, `hierarchy` or `joint`, such as [{max: 1}].");
        }
        for (int i = 0; unitsLeft > 0 && i < units.size(); i++) {
            for (long form : units.get(i)) {
                combine(group, units.subList(i + 1, units.size()), chosen | form, unitsLeft - 1);
            }
        }
    }

    private List<Long> prefixes(List<LocatedText> levels) {
        return IntStream.rangeClosed(1, levels.size())
                .mapToObj(count -> bits(levels.subList(0, count)))
                .toList();
    }

    /** Fails if a dimension is in more than one rule. Within a rule, derived dimensions may share their keys. */
    private void requireConsistent(Group group, long included) {
        long inEarlierRules = 0;
        for (List<LocatedText> rule : Stream.of(List.of(group.mandatory()), group.hierarchy(), group.joint())
                .flatMap(List::stream)
                .toList()) {
            Set<String> seen = new HashSet<>();
            for (LocatedText name : rule) {
                long nameBits = names.require(name);
                if ((nameBits & ~included) != 0) {
                    throw name.position()
                            .error("\"" + name.value() + "\" is not in this group's `include`. Add it there.");
                }
                if ((nameBits & inEarlierRules) != 0 || !seen.add(Sql.fold(name.value()))) {
                    throw name.position()
                            .error(
                                    "\"" + name.value() + "\" is named twice in this group's `mandatory`, `hierarchy`"
                                            + " and `joint` (a derived dimension stands for its keys). Keep one, or make two groups.");
                }
            }
            inEarlierRules |= bits(rule);
        }
    }

    private long bits(List<LocatedText> dimensions) {
        return dimensions.stream().mapToLong(names::require).reduce(0, (first, second) -> first | second);
    }
}
