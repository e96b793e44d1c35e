package dev.galena.simulation;

import dev.galena.catalog.Catalog;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.CuboidFile;
import dev.galena.catalog.Segment;
import dev.galena.catalog.SegmentPart;
import dev.galena.catalog.StoredFile;
import dev.galena.catalog.Warehouse;
import dev.galena.testing.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;

/** Damages the stored files of one cube, and tracks the days that still depend on them. */
final class DamageInjector {
    private static final int MAGIC_BYTES = 4;

    private final Project project;
    private final Set<StoredFile> files = new HashSet<>();
    private final Set<Integer> affected = new TreeSet<>();
    private final Set<Integer> destroyed = new TreeSet<>();
    private String cube = "";
    private boolean audited;

    DamageInjector(Project project) {
        this.project = project;
    }

    boolean exists() {
        return !files.isEmpty();
    }

    /** Whether an audit has seen the damage, so that the next sync must repair it. */
    boolean isAudited() {
        return audited;
    }

    void markAudited() {
        audited = exists();
    }

    String cube() {
        return cube;
    }

    /** The days of the segments that have a damaged file, or all days if it is a dictionary. */
    Set<Integer> affectedDays(ExpectedCube expected) {
        return expected.name().equals(cube) ? affected : Set.of();
    }

    /** The days that have no intact cuboid left. */
    Set<Integer> destroyedDays(ExpectedCube expected) {
        return expected.name().equals(cube) ? destroyed : Set.of();
    }

    /** Whether the damage may affect days that cannot be built again. */
    boolean mayBeBeyondRepair(ExpectedCube expected) {
        return affectedDays(expected).stream()
                .anyMatch(day ->
                        expected.isFrozen(day).or(expected.hasVanished(day)).isPossible());
    }

    /**
     * Damages one file, or all the cuboids of a layer, by flipping a bit, truncating or deleting. Returns a line for
     * the log.
     */
    String inject(ExpectedCube expected, Random random) {
        cube = expected.name();
        String line = inCatalog((warehouse, state) -> {
            List<SegmentPart> parts = state.segments().stream()
                    .flatMap(segment -> segment.partsAndAppends().stream())
                    .toList();
            if (parts.isEmpty()) {
                return "nothing";
            }
            List<StoredFile> all = state.files().toList();
            List<StoredFile> chosen = random.nextInt(3) == 0
                    ? List.of(all.get(random.nextInt(all.size())))
                    : cuboids(parts.get(random.nextInt(parts.size())));
            int kind = random.nextInt(5);
            double place = random.nextDouble();
            int bit = random.nextInt(Byte.SIZE);
            chosen.forEach(file -> corrupt(warehouse.path(cube, file), kind, place, bit));
            files.addAll(chosen);
            return (kind == 0 ? "delete " : kind == 1 ? "cut " : "flip a bit in ")
                    + chosen.stream().map(StoredFile::name).toList();
        });
        refresh();
        return "damage " + cube + ": " + line + " of days " + (destroyed.isEmpty() ? "among " + affected : destroyed);
    }

    private static void corrupt(Path file, int kind, double place, int bit) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            if (kind == 0) {
                Files.delete(file);
            } else if (kind == 1) {
                Files.write(file, Arrays.copyOf(bytes, (int) (place * bytes.length)));
            } else {
                // Before the footer, where a reader is least likely to notice.
                int footer =
                        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 2 * MAGIC_BYTES);
                bytes[MAGIC_BYTES + (int) (place * (bytes.length - footer - 3 * MAGIC_BYTES))] ^= (byte) (1 << bit);
                Files.write(file, bytes);
            }
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    /** Forgets the files that the catalog no longer uses. */
    void refresh() {
        affected.clear();
        destroyed.clear();
        if (exists()) {
            CubeState state = inCatalog((warehouse, found) -> found);
            files.retainAll(state.files().toList());
            boolean dictionary = state.settings().dictionaries().values().stream()
                    .flatMap(List::stream)
                    .anyMatch(files::contains);
            for (Segment segment : state.segments()) {
                if (dictionary || segment.files().anyMatch(files::contains)) {
                    segment.builtPeriods().periods().forEach(period -> affected.add(Days.ofPeriod(period)));
                }
                segment.partsAndAppends().stream()
                        .filter(part -> files.containsAll(cuboids(part)))
                        .flatMap(part -> part.periods().periods().stream())
                        .forEach(period -> destroyed.add(Days.ofPeriod(period)));
            }
        }
        audited &= exists();
    }

    /** For when the warehouse is replaced by a backup without damage. */
    void clear() {
        files.clear();
        refresh();
    }

    private static List<StoredFile> cuboids(SegmentPart part) {
        return part.layer().cuboids().stream().map(CuboidFile::file).toList();
    }

    private <T> T inCatalog(BiFunction<Warehouse, CubeState, T> work) {
        try (Warehouse warehouse = new Warehouse(project.path("warehouse"));
                Catalog catalog = new Catalog(warehouse)) {
            return work.apply(warehouse, catalog.contents().cube(cube));
        }
    }
}
