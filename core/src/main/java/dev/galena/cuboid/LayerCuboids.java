package dev.galena.cuboid;

import dev.galena.catalog.CuboidFile;
import dev.galena.catalog.Layer;
import dev.galena.catalog.SegmentPart;
import dev.galena.measure.StoredColumn;
import dev.galena.model.time.PeriodSet;
import dev.galena.snapshot.CuboidLayout;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The files that a layer should have: the cube's cuboids, cut down to the columns that its inputs hold. */
public record LayerCuboids(CuboidLayout layout, List<Cuboid> cuboids) {
    /** Past this many rows a rolled-up base cuboid leaves out its sketches, which would hardly shrink. */
    static final long LARGE_BASE_ROWS = 100_000;

    /** The model's columns that a layer holds. */
    public List<StoredColumn> columnsIn(Layer layer) {
        return layout.columns().stream().filter(layer.columns()::contains).toList();
    }

    public List<List<StoredColumn>> periodCuboids(List<StoredColumn> held) {
        return columnLists(cuboids.stream(), held, true);
    }

    /** What is worth writing of rows that will soon be copied: what cannot be derived in little memory. */
    public List<List<StoredColumn>> stagingCuboids() {
        Stream<Cuboid> costly =
                layout.hasSketches() ? cuboids.stream().filter(Cuboid::sketches) : Stream.of(base(), Cuboid.apex());
        return columnLists(costly, layout.columns(), true);
    }

    public List<List<StoredColumn>> rollUpCuboids(List<StoredColumn> held, long baseRows) {
        Stream<Cuboid> light = cuboids.stream()
                .map(cuboid -> cuboid.equals(base()) && cuboid.dimensions() != 0 && baseRows > LARGE_BASE_ROWS
                        ? new Cuboid(cuboid.dimensions(), false)
                        : cuboid);
        return columnLists(light, held, false);
    }

    /** Whether a part can be written anew without losing anything that may be the only copy. */
    public boolean isRewritable(SegmentPart part, PeriodSet irreplaceable) {
        return !layout.wasReadDifferently(part.layer())
                && (!part.periods().overlaps(irreplaceable)
                        || part.layer().columns().stream().allMatch(layout::stores));
    }

    /** Whether a layer has the cuboids that it would be given today. */
    public boolean hasCurrentCuboids(Layer layer) {
        return periodCuboids(columnsIn(layer)).stream()
                .map(columns -> columns.stream().map(StoredColumn::name).collect(Collectors.toSet()))
                .collect(Collectors.toSet())
                .equals(layer.cuboids().stream().map(CuboidFile::columns).collect(Collectors.toSet()));
    }

    private Cuboid base() {
        return Cuboid.base(layout.dimensions().size());
    }

    private List<List<StoredColumn>> columnLists(Stream<Cuboid> some, List<StoredColumn> held, boolean byPeriod) {
        Set<StoredColumn> available = Set.copyOf(held);
        long mask = IntStream.range(0, layout.dimensions().size())
                .filter(i -> available.contains(layout.dimensions().get(i).column()))
                .mapToLong(i -> 1L << i)
                .sum();
        return Cuboid.distinct(some.map(cuboid -> new Cuboid(cuboid.dimensions() & mask, cuboid.sketches()))).stream()
                .map(cuboid -> cuboid.columns(layout, byPeriod).stream()
                        .filter(available::contains)
                        .toList())
                .toList();
    }
}
