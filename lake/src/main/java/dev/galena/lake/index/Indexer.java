package dev.galena.lake.index;

import dev.galena.engine.CancellableLock;
import dev.galena.lake.log.Deletes;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableVersion;
import dev.galena.lake.scan.TableScan;
import dev.galena.model.time.TimeSpec;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceContext;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Brings one table's index for one time axis up to a version. If the commits since the indexed version only appended, it
 * reads just those. Otherwise it compares the live files with the indexed ones, and asks the commits only what the
 * differences mean. Thread-safe.
 */
public final class Indexer {
    private final SourceContext context;
    private final TimeSpec time;
    private final IndexStore store;
    private final CancellableLock lock = new CancellableLock();
    private Optional<PeriodIndex> latest = Optional.empty();

    /** One version of a table. */
    public interface Target {
        TableVersion tableVersion();

        TableSnapshot snapshot();

        TableScan tableScan();

        /** Whether the table still has this version's files. It asks the log. */
        boolean isLatest();
    }

    /** The owner tells the index from those of other tables and time axes. */
    public Indexer(SourceContext context, String owner, TimeSpec time) {
        this.context = context;
        this.time = time;
        store = new IndexStore(context.metadataStore(), owner);
    }

    /** Fails with {@code SOURCE_CHANGING} if a later version has been indexed, so that the caller lists the table again. */
    public PeriodIndex index(Target target) {
        return lock.withLock(() -> {
            while (true) {
                Optional<PeriodIndex> base = store.load(latest);
                latest = base.filter(index -> isOfSameTable(index, target)
                                && index.head()
                                        .commit()
                                        .equals(target.tableVersion().commit()))
                        .or(() -> update(base, target));
                if (latest.isPresent()) {
                    return latest.get();
                }
            }
        });
    }

    private static boolean isOfSameTable(PeriodIndex index, Target target) {
        return index.head().tableId().equals(target.tableVersion().position().tableId());
    }

    /** Absent if another process has updated the index meanwhile. */
    private Optional<PeriodIndex> update(Optional<PeriodIndex> stored, Target target) {
        TableVersion version = target.tableVersion();
        PeriodIndex base = stored.orElseGet(() ->
                new PeriodIndex(new IndexStore.Head(IndexStore.newId(), 0, "", ""), new TreeMap<>(), Map.of(), store));
        PeriodCounter counter = new PeriodCounter(context, target.tableScan(), time, version.columns());
        CommitHistory history = new CommitHistory(
                isOfSameTable(base, target)
                        ? target.snapshot().commitsSince(base.head().commit(), counter.columns())
                        : Optional.empty(),
                version.position().commit());
        if (stored.isPresent() && !history.isForward() && !target.isLatest()) {
            throw new GalenaException(
                    ErrorCode.SOURCE_CHANGING, version.position().table() + " changed while it was read. Try again.");
        }

        long sequence = Math.max(base.head().sequence() + 1, context.clock().millis());
        PeriodUpdate update = new PeriodUpdate(
                base::files, history, sequence, context.model().cluster().rowsPerTask());
        Map<Integer, IndexedPeriod> changed = history.onlyAppends()
                .flatMap(added -> append(base, counter.count(added), update))
                .orElseGet(() -> compare(base, target.snapshot(), history, counter, update));
        base.periods().forEach((number, period) -> {
            if (!changed.containsKey(number)) {
                update.mergeOldGroups(period).ifPresent(merged -> changed.put(number, merged));
            }
        });
        IndexStore.Head head = new IndexStore.Head(
                base.head().id(), sequence, version.position().tableId(), version.commit());
        return store.save(stored, head, changed, update.newFiles());
    }

    /** Absent if a file was added twice. The formats differ on whether it then counts twice, so the live files decide. */
    private static Optional<Map<Integer, IndexedPeriod>> append(
            PeriodIndex base, List<IndexedFile> added, PeriodUpdate update) {
        Map<Integer, List<IndexedFile>> byPeriod = FileBatches.group(added, IndexedFile::period);
        for (Map.Entry<Integer, List<IndexedFile>> period : byPeriod.entrySet()) {
            Set<String> paths = filesOf(base, base.period(period.getKey()))
                    .map(file -> file.file().path())
                    .collect(Collectors.toCollection(HashSet::new));
            if (!period.getValue().stream()
                    .allMatch(file -> paths.add(file.file().path()))) {
                return Optional.empty();
            }
        }
        Map<Integer, IndexedPeriod> changed = new HashMap<>();
        byPeriod.forEach((period, files) -> changed.put(period, update.append(base.period(period), files)));
        return Optional.of(changed);
    }

    private static Stream<IndexedFile> filesOf(PeriodIndex index, IndexedPeriod period) {
        return period.groups().stream().flatMap(group -> index.files(group).stream());
    }

    private static Map<Integer, IndexedPeriod> compare(
            PeriodIndex base,
            TableSnapshot snapshot,
            CommitHistory history,
            PeriodCounter counter,
            PeriodUpdate update) {
        Map<String, IndexedFile> indexed = new HashMap<>();
        base.periods()
                .values()
                .forEach(period -> filesOf(base, period)
                        .forEach(file -> indexed.put(file.file().id(), file)));

        Set<String> outdated = new HashSet<>(indexed.keySet());
        Map<String, LiveFile> uncounted = new LinkedHashMap<>();
        for (LiveFile file : snapshot.files(counter.columns(), id -> !indexed.containsKey(id))) {
            IndexedFile known = indexed.get(file.file().id());
            if (known != null && known.deletesId().equals(file.deletesId())) {
                outdated.remove(file.file().id());
            } else {
                uncounted.put(file.file().id(), file);
            }
        }
        Map<Integer, List<IndexedFile>> counted =
                FileBatches.group(counter.count(List.copyOf(uncounted.values())), IndexedFile::period);

        IntFunction<OptionalLong> appendedRows = rowsByPeriod(
                history.rewrittenAppends().stream()
                        .filter(file -> !uncounted.containsKey(file.file().id()))
                        .toList(),
                counter);

        Set<Integer> periods = new HashSet<>(counted.keySet());
        outdated.forEach(id ->
                periods.addAll(Objects.requireNonNull(indexed.get(id)).periods().periods()));
        Map<Integer, IndexedPeriod> changed = new HashMap<>();
        periods.forEach(period -> changed.put(
                period,
                update.replace(
                        base.period(period),
                        outdated,
                        counted.getOrDefault(period, List.of()),
                        appendedRows.apply(period),
                        id -> Stream.ofNullable(uncounted.get(id))
                                .flatMap(file -> file.deletes().stream())
                                .map(Deletes::id))));
        return changed;
    }

    /** Counts files that the table no longer has. Their rows are unknown if they must be read, and have been cleaned up. */
    private static IntFunction<OptionalLong> rowsByPeriod(List<LiveFile> files, PeriodCounter counter) {
        try {
            Map<Integer, List<IndexedFile>> counted = FileBatches.group(counter.count(files), IndexedFile::period);
            return period -> OptionalLong.of(IndexedFile.rows(counted.getOrDefault(period, List.of())));
        } catch (GalenaException fault) {
            if (fault.code() != ErrorCode.SOURCE_CHANGING) {
                throw fault;
            }
            return period -> OptionalLong.empty();
        }
    }
}
