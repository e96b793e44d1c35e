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
 * Tells which of a cube's lost files a table would have read. It goes by where files lie, because a table may have any
 * name and may be a union, a glob or a link. The answers last as long as the cube's state and the table's listing.
 */
final class SealedLocations {
    private static final LoadingCache<CubeState, Cache<Table, Relation>> RELATIONS = cacheByIdentity();
    private static final LoadingCache<CubeStatus, Cache<Table, Map<Integer, List<Slice>>>> LOSSES = cacheByIdentity();
    private static final LoadingCache<CubeStatus, Cache<Map<Integer, List<Slice>>, PeriodSet>> COPIES =
            cacheByIdentity();

    /** What the model and the catalog tell, without listing the cube's own tables. */
    enum Relation {
        UNRELATED,
        /** It has a file with the name of one that the cube has read, and so might reach it by another path. */
        POSSIBLE,
        OVERLAPPING
    }

    private SealedLocations() {}

    private static <O, K, V> LoadingCache<O, Cache<K, V>> cacheByIdentity() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .weakKeys()
                .build(owner ->
                        Caffeine.newBuilder().executor(Runnable::run).weakKeys().build());
    }

    static Relation relation(Model model, CubeState state, String factTable, Table table) {
        return RELATIONS.get(state).get(table, key -> {
            if (TableLocations.overlap(model, factTable, table.name())
                    || SealedFactTableCheck.factFiles(state).anyMatch(TableLocations.includedIn(model, table.name()))) {
                return Relation.OVERLAPPING;
            }
            Set<String> names = table.files().stream()
                    .map(file -> fileName(file.location()))
                    .collect(Collectors.toSet());
            return SealedFactTableCheck.factFiles(state)
                            .map(SealedLocations::fileName)
                            .anyMatch(names::contains)
                    ? Relation.POSSIBLE
                    : Relation.UNRELATED;
        });
    }

    /** By frozen period, the slices that the cube holds and the table lacks. */
    static Map<Integer, List<Slice>> lostTo(Table table, CubeStatus status, Snapshot snapshot) {
        return LOSSES.get(status).get(table, key -> {
            Predicate<String> lacks =
                    lacks(table, snapshot.source().table(status.cube().star().factTable()), snapshot.model());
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

    /** Those periods of a result of {@link #lostTo} whose slices another cube has frozen too. */
    static PeriodSet copiedIn(CubeStatus other, CubeStatus holder, Map<Integer, List<Slice>> lost, Model model) {
        return COPIES.get(other).get(lost, key -> new FrozenCopies(holder, other, model).among(lost));
    }

    /** Tells of a file that the fact table has lost whether another table has lost it too. */
    private static Predicate<String> lacks(Table table, Table facts, Model model) {
        if (Sql.sameName(table.name(), facts.name())) {
            return location -> true;
        }
        Predicate<String> inTable = TableLocations.includedIn(model, table.name());
        Set<String> identities =
                table.files().stream().map(SealedLocations::identity).collect(Collectors.toSet());
        List<String> shared = facts.files().stream()
                .filter(file -> identities.contains(identity(file)))
                .map(SourceFile::location)
                .toList();
        boolean overlapping = !shared.isEmpty() || TableLocations.overlap(model, facts.name(), table.name());
        // Paths say nothing if the table reaches the same files by a link or through a metastore.
        if (!shared.stream().allMatch(inTable) || (overlapping && table.files().isEmpty())) {
            return location -> true;
        }
        // Nor do they once the fact table has moved, since a lost file keeps the path that it had.
        Predicate<String> moved = TableLocations.includedIn(model, facts.name()).negate();
        Set<String> onlyInTable =
                table.files().stream().map(SourceFile::location).collect(Collectors.toSet());
        facts.files().forEach(file -> onlyInTable.remove(file.location()));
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
