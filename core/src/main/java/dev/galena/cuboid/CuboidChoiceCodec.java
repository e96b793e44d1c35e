package dev.galena.cuboid;

import dev.galena.catalog.CuboidChoice;
import dev.galena.catalog.CuboidChoice.AppliedAdvice;
import dev.galena.measure.StoredColumn;
import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.sql.Digests;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Converts between a stored {@link CuboidChoice}, which names dimensions by their definitions, and {@link Cuboid}s,
 * which number them as the current model does.
 */
final class CuboidChoiceCodec {
    private final CuboidLayout layout;
    private final List<String> definitions;
    private final SortedSet<Long> declared;

    CuboidChoiceCodec(CuboidLayout layout) {
        this.layout = layout;
        definitions = layout.dimensions().stream()
                .map(key -> key.column().definition())
                .toList();
        declared = AggregationGroups.combinations(layout.cube());
    }

    /** Whether the model leaves the combinations to Galena. */
    boolean isAutomatic() {
        return layout.cube().definition().cuboids() instanceof CubeDefinition.Automatic;
    }

    /** The cube's size, as a fraction of the source's bytes, up to which Galena may add cuboids of its own. */
    double budget() {
        return layout.cube().definition().cuboids() instanceof CubeDefinition.Automatic automatic
                ? automatic.storageBudget()
                : CubeDefinition.Automatic.DEFAULT_BUDGET;
    }

    /** The base and the apex. */
    List<Cuboid> required() {
        return Cuboid.distinct(
                Stream.of(Cuboid.base(definitions.size()), Cuboid.apex()).map(this::normalize));
    }

    boolean isDeclared(Cuboid cuboid) {
        return declared.contains(cuboid.dimensions());
    }

    /** The cuboids to store, given the model, the choice and the applied advice. */
    List<Cuboid> cuboids(CuboidChoice choice) {
        Set<Long> dropped = dropped(choice.advised());
        Stream<Cuboid> planned = Stream.concat(
                        declared.stream().map(dimensions -> new Cuboid(dimensions, false)),
                        decode(choice.cuboids()).filter(cuboid -> isAutomatic() || isDeclared(cuboid)))
                .filter(cuboid -> !dropped.contains(cuboid.dimensions()));
        return Cuboid.distinct(
                Stream.of(required().stream(), planned, decode(choice.advised().added()))
                        .flatMap(Function.identity())
                        .map(this::normalize));
    }

    /** The combinations that advice dropped; none if the model's {@code cuboids} key has been edited since. */
    Set<Long> dropped(AppliedAdvice appliedAdvice) {
        return appliedAdvice.declaration().equals(declaration())
                ? decode(appliedAdvice.dropped()).map(Cuboid::dimensions).collect(Collectors.toSet())
                : Set.of();
    }

    /** Earlier advice combined with further additions and drops. */
    AppliedAdvice mergeAdvice(AppliedAdvice earlier, List<Cuboid> added, List<Cuboid> dropped) {
        Set<Long> gone = dropped.stream().map(Cuboid::dimensions).collect(Collectors.toSet());
        List<Cuboid> present = Cuboid.distinct(Stream.concat(
                decode(earlier.added()).filter(cuboid -> !gone.contains(cuboid.dimensions())), added.stream()));
        gone.addAll(dropped(earlier));
        present.forEach(cuboid -> gone.remove(cuboid.dimensions()));
        return new AppliedAdvice(
                declaration(),
                encode(present),
                encode(Cuboid.distinct(gone.stream().map(dimensions -> new Cuboid(dimensions, false)))));
    }

    /**
     * A digest of the parts of the model that sizes and benefits depend on. The names and order of columns do not
     * count.
     */
    String basis() {
        Cube cube = layout.cube();
        return Digests.name(Stream.concat(
                        layout.columns().stream().map(StoredColumn::definition).sorted(),
                        Stream.of(
                                        declaration(),
                                        budget(),
                                        cube.timeline().grain(),
                                        cube.definition().policy().merge())
                                .map(String::valueOf))
                .toList());
    }

    private String declaration() {
        if (!(layout.cube().definition().cuboids() instanceof CubeDefinition.Groups)) {
            return isAutomatic() ? "chosen" : "all";
        }
        return Digests.name(declared.headSet(declared.last()).stream()
                .map(dimensions -> String.join(",", definitionsOf(dimensions)))
                .sorted()
                .toList());
    }

    List<CuboidChoice.Entry> encode(List<Cuboid> cuboids) {
        return cuboids.stream()
                .map(cuboid -> new CuboidChoice.Entry(definitionsOf(cuboid.dimensions()), cuboid.sketches()))
                .toList();
    }

    /** Leaves out the cuboids with a dimension that is no longer in the model. */
    private Stream<Cuboid> decode(List<CuboidChoice.Entry> entries) {
        return entries.stream()
                .filter(entry -> definitions.containsAll(entry.dimensions()))
                .map(entry -> new Cuboid(
                        entry.dimensions().stream()
                                .mapToLong(name -> 1L << definitions.indexOf(name))
                                .sum(),
                        entry.sketches()));
    }

    private List<String> definitionsOf(long dimensions) {
        return Cuboid.indexes(dimensions).mapToObj(definitions::get).sorted().toList();
    }

    /**
     * Sets the sketches flag on the base and the apex, which always have it. Clears it on others if the cube has no
     * sketches.
     */
    private Cuboid normalize(Cuboid cuboid) {
        boolean required = cuboid.dimensions() == 0 || cuboid.dimensions() == declared.last();
        return new Cuboid(cuboid.dimensions(), required || (cuboid.sketches() && layout.hasSketches()));
    }
}
