package dev.galena.query.plan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.galena.catalog.CubeState;
import dev.galena.model.Model;
import dev.galena.model.time.PeriodSet;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.SealedFactTableCheck;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.LogPosition;
import dev.galena.source.LoggedLocation;
import dev.galena.source.PeriodFingerprint.Slice;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.source.TableLocations;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds which of a cube's lost source files a given table would have read. It compares locations, because the table may
 * have any name, and may be a union, a glob or a link. Results are cached for as long as the cube's state and the
 * table's listing are in use.
 */
final class LostFileResolver {
    private static final LoadingCache<CubeState, Cache<Table, Overlap>> OVERLAPS = cacheByIdentity();
    private static final LoadingCache<CubeStatus, Cache<Table, Map<Integer, List<Slice>>>> LOSSES = cacheByIdentity();
    private static final LoadingCache<CubeStatus, Cache<Map<Integer, List<Slice>>, PeriodSet>> COPIES =
            cacheByIdentity();

    /**
     * Whether a table covers a cube's source files, as far as the model and the catalog tell without listing the cube's
     * own tables.
     */
    enum Overlap {
        UNRELATED,
        /**
         * The table has a file with the same name as one that the cube has read, so it might reach that file by another
         * path.
         */
        POSSIBLE,
        OVERLAPPING
    }

    private LostFileResolver() {}

    private static <O, K, V> LoadingCache<O, Cache<K, V>> cacheByIdentity() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .weakKeys()
                .build(owner ->
                        Caffeine.newBuilder().executor(Runnable::run).weakKeys().build());
    }

    static Overlap overlap(Model model, CubeState state, String factTable, Table table) {
        return OVERLAPS.get(state).get(table, key -> {
            if (TableLocations.overlap(model, factTable, table.name())
                    || SealedFactTableCheck.factFiles(state)
                            .anyMatch(TableLocations.includedIn(model, table.name())
                                    .or(hasLogOf(table)))) {
                return Overlap.OVERLAPPING;
            }
            Set<String> names = table.plainFiles().stream()
                    .map(file -> fileName(file.location()))
                    .collect(Collectors.toSet());
            return SealedFactTableCheck.factFiles(state)
                            .map(LostFileResolver::fileName)
                            .anyMatch(names::contains)
                    ? Overlap.POSSIBLE
                    : Overlap.UNRELATED;
        });
    }

    /** By frozen period, the slices that the cube holds and the table lacks. */
    static Map<Integer, List<Slice>> slicesLostBy(Table table, CubeStatus status, Snapshot snapshot) {
        return LOSSES.get(status).get(table, key -> {
            Predicate<String> lacks =
                    isLostBy(table, snapshot.source().table(status.cube().star().factTable()), snapshot.model());
            Map<Integer, List<Slice>> lost = new TreeMap<>();
            for (int period : status.frozen().periods()) {
                List<Slice> slices = status.period(period).change().lost().stream()
                        .filter(slice -> lacks.test(slice.location()))
                        .toList();
                if (!slices.isEmpty()) {
                    lost.put(period, slices);
                }
            }
            return lost;
        });
    }

    /** The periods in a result of {@link #slicesLostBy} whose slices another cube has frozen too. */
    static PeriodSet copiedIn(CubeStatus other, CubeStatus holder, Map<Integer, List<Slice>> lost, Model model) {
        return COPIES.get(other).get(lost, key -> new FrozenCopyFinder(holder, other, model).periodsHeldByOther(lost));
    }

    /**
     * A predicate on the locations of files that the fact table has lost: whether {@code table} has lost that file too.
     */
    private static Predicate<String> isLostBy(Table table, Table facts, Model model) {
        if (Sql.sameName(table.name(), facts.name())) {
            return location -> true;
        }
        Predicate<String> logged = hasLogOf(table).or(TableLocations.includedIn(model, table.name()));
        Predicate<String> plain = isFileLostBy(table, facts, model);
        return location -> (LoggedLocation.parse(location).isPresent() ? logged : plain).test(location);
    }

    /** Whether a location comes from a log that the table reads, under whatever name. */
    private static Predicate<String> hasLogOf(Table table) {
        Set<String> ids =
                table.logPositions().stream().map(LogPosition::tableId).collect(Collectors.toSet());
        return location ->
                LoggedLocation.tableId(location).filter(ids::contains).isPresent();
    }

    private static Predicate<String> isFileLostBy(Table table, Table facts, Model model) {
        Predicate<String> inTable = TableLocations.includedIn(model, table.name());
        Set<String> identities =
                table.plainFiles().stream().map(LostFileResolver::identity).collect(Collectors.toSet());
        List<String> shared = facts.plainFiles().stream()
                .filter(file -> identities.contains(identity(file)))
                .map(SourceFile::location)
                .toList();
        boolean overlapping = !shared.isEmpty() || TableLocations.overlap(model, facts.name(), table.name());
        // Locations cannot be compared if the table reaches the same files by a link or through a metastore, so every
        // file counts as lost.
        if (!shared.stream().allMatch(inTable)
                || (overlapping && table.plainFiles().isEmpty())) {
            return location -> true;
        }
        // If the fact table has moved, a lost file still has its old location. It then counts as lost for any
        // overlapping table.
        Predicate<String> moved = TableLocations.includedIn(model, facts.name()).negate();
        Set<String> onlyInTable =
                table.plainFiles().stream().map(SourceFile::location).collect(Collectors.toSet());
        facts.plainFiles().forEach(file -> onlyInTable.remove(file.location()));
        return location ->
                !onlyInTable.contains(location) && (inTable.test(location) || (overlapping && moved.test(location)));
    }

    private static String identity(SourceFile file) {
        return fileName(file.location()) + " " + file.version();
    }

    private static String fileName(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
