package dev.galena.cuboid;

import dev.galena.measure.SketchMeasure;
import dev.galena.measure.StoredColumn;
import dev.galena.model.Cube;
import dev.galena.snapshot.CuboidLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One combination of a cube's dimensions.
 *
 * @param dimensions a bit for each dimension, by its index in {@link Cube#dimensions}
 * @param sketches whether it holds the large states of distinct counts and quantiles too
 */
public record Cuboid(long dimensions, boolean sketches) {
    public static Cuboid base(int dimensionCount) {
        return new Cuboid((1L << dimensionCount) - 1, true);
    }

    public static Cuboid apex() {
        return new Cuboid(0, true);
    }

    /** The indexes of the bits that are set, in order. */
    static IntStream indexes(long dimensions) {
        return IntStream.range(0, Long.SIZE).filter(i -> (dimensions >>> i & 1) != 0);
    }

    /** Whether it can answer every query that another can. */
    boolean covers(Cuboid other) {
        return (other.dimensions & ~dimensions) == 0 && (sketches || !other.sketches);
    }

    public boolean has(int dimension) {
        return (dimensions >>> dimension & 1) != 0;
    }

    /**
     * The columns of this cuboid's file, in order.
     *
     * @param byPeriod false for a roll-up, which has no time columns
     */
    public List<StoredColumn> columns(CuboidLayout layout, boolean byPeriod) {
        List<StoredColumn> columns = new ArrayList<>();
        if (byPeriod) {
            columns.add(StoredColumn.PERIOD);
            layout.timeKeys().forEach(key -> columns.add(key.column()));
        }
        indexes(dimensions).forEach(i -> columns.add(layout.dimensions().get(i).column()));
        layout.joinFlags().forEach(key -> columns.add(key.column()));
        layout.measures().stream()
                .filter(measure -> sketches || !(measure instanceof SketchMeasure))
                .forEach(measure -> columns.addAll(measure.columns()));
        return columns;
    }

    /** One cuboid for each combination, with sketches if any of the given ones had them. */
    public static List<Cuboid> distinct(Stream<Cuboid> cuboids) {
        Map<Long, Boolean> sketches = new TreeMap<>();
        cuboids.forEach(cuboid -> sketches.merge(cuboid.dimensions, cuboid.sketches, Boolean::logicalOr));
        return sketches.entrySet().stream()
                .map(entry -> new Cuboid(entry.getKey(), entry.getValue()))
                .toList();
    }
}
