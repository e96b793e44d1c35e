package dev.galena.cuboid;

import dev.galena.catalog.CuboidFile;
import dev.galena.catalog.Layer;
import dev.galena.catalog.SegmentPart;
import dev.galena.measure.StoredColumn;
import dev.galena.model.time.PeriodSet;
import dev.galena.snapshot.CuboidLayout;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The cuboid files that a layer should have: the cube's cuboids, limited to the columns that its inputs hold. Each file
 * is given as the list of its columns.
 */
public record LayerCuboids(CuboidLayout layout, List<Cuboid> cuboids) {
    /** Past this many rows a rolled-up base cuboid leaves out its sketches, which would hardly shrink. */
    private static final long LARGE_BASE_ROWS = 100_000;

    /** A query reads this many rows of a base cuboid about as fast as it opens a smaller cuboid. */
    private static final long SMALL_APPEND_ROWS = 20_000;

    /** The model's columns that a layer holds. */
    public List<StoredColumn> columnsIn(Layer layer) {
        return layout.columns().stream().filter(layer.columns()::contains).toList();
    }

    /** The files of a layer that is grouped by period. */
    public List<List<StoredColumn>> periodCuboids(List<StoredColumn> columns) {
        return columnLists(cuboids.stream(), columns, true);
    }

    /** The files of an appended layer that is made from this many rows. A small one has only the base cuboid. */
    public List<List<StoredColumn>> appendCuboids(long rows) {
        return columnLists(rows <= SMALL_APPEND_ROWS ? Stream.of(base()) : cuboids.stream(), layout.columns(), true);
    }

    /** The files of a temporary layer that will soon be merged: only the cuboids that take much memory to derive. */
    public List<List<StoredColumn>> stagingCuboids() {
        Stream<Cuboid> costly =
                layout.hasSketches() ? cuboids.stream().filter(Cuboid::sketches) : Stream.of(base(), Cuboid.apex());
        return columnLists(costly, layout.columns(), true);
    }

    /** The files that a young period may leave to its merge. They are cheap to derive, which sketches are not. */
    public Set<List<StoredColumn>> deferrableCuboids() {
        Set<List<StoredColumn>> cheap = new HashSet<>(merges() ? periodCuboids(layout.columns()) : List.of());
        stagingCuboids().forEach(cheap::remove);
        return cheap;
    }

    private boolean merges() {
        return !layout.cube().definition().policy().merge().isEmpty();
    }

    /** The files of a roll-up. */
    public List<List<StoredColumn>> rollUpCuboids(List<StoredColumn> columns, long baseRows) {
        return columnLists(cuboids.stream().map(cuboid -> inRollUp(cuboid, base(), (double) baseRows)), columns, false);
    }

    /** A cuboid as a roll-up stores it, given the rows of the base cuboids that are rolled up. */
    static Cuboid inRollUp(Cuboid cuboid, Cuboid base, double baseRows) {
        return cuboid.equals(base) && base.dimensions() != 0 && baseRows > (double) LARGE_BASE_ROWS
                ? new Cuboid(base.dimensions(), false)
                : cuboid;
    }

    /** Whether a part can be written anew without losing anything that may be the only copy. */
    public boolean isRewritable(SegmentPart part, PeriodSet irreplaceable) {
        return !layout.wasReadDifferently(part.layer())
                && (!part.periods().overlaps(irreplaceable)
                        || part.layer().columns().stream().allMatch(layout::stores));
    }

    /** Whether a layer has the cuboids that it would be given today, apart from those that it has left to a merge. */
    public boolean hasCurrentCuboids(Layer layer) {
        return periodCuboids(columnsIn(layer)).stream()
                .map(file -> file.stream().map(StoredColumn::name).collect(Collectors.toSet()))
                .collect(Collectors.toSet())
                .equals(Stream.concat(
                                layer.cuboids().stream().map(CuboidFile::columns),
                                merges() ? layer.deferred().stream() : Stream.empty())
                        .collect(Collectors.toSet()));
    }

    private Cuboid base() {
        return Cuboid.base(layout.dimensions().size());
    }

    private List<List<StoredColumn>> columnLists(
            Stream<Cuboid> selected, List<StoredColumn> columns, boolean byPeriod) {
        Set<StoredColumn> available = Set.copyOf(columns);
        long mask = IntStream.range(0, layout.dimensions().size())
                .filter(i -> available.contains(layout.dimensions().get(i).column()))
                .mapToLong(i -> 1L << i)
                .sum();
        return Cuboid.distinct(selected.map(cuboid -> new Cuboid(cuboid.dimensions() & mask, cuboid.sketches())))
                .stream()
                .map(cuboid -> cuboid.columns(layout, byPeriod).stream()
                        .filter(available::contains)
                        .toList())
                .toList();
    }
}
