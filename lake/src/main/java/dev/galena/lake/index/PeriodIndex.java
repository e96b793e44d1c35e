package dev.galena.lake.index;

import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.source.FileContribution;
import dev.galena.source.LogPosition;
import dev.galena.source.LoggedChange;
import dev.galena.source.LoggedLocation;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.TableSplit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/** The files of one version of a table, by period. Immutable. */
public final class PeriodIndex {
    private final IndexStore.Head head;
    private final SortedMap<Integer, IndexedPeriod> periods;
    private final Map<String, List<IndexedFile>> newFiles;
    private final IndexStore store;

    /** {@code newFiles} has the files of the groups that this version added, by key, in case they could not be stored. */
    PeriodIndex(
            IndexStore.Head head,
            SortedMap<Integer, IndexedPeriod> periods,
            Map<String, List<IndexedFile>> newFiles,
            IndexStore store) {
        this.head = head;
        this.periods = periods;
        this.newFiles = newFiles;
        this.store = store;
    }

    IndexStore.Head head() {
        return head;
    }

    SortedMap<Integer, IndexedPeriod> periods() {
        return periods;
    }

    IndexedPeriod period(int period) {
        return periods.getOrDefault(period, IndexedPeriod.EMPTY);
    }

    List<IndexedFile> files(FileGroup group) {
        List<IndexedFile> own = newFiles.get(group.filesKey());
        return own == null ? store.files(group.filesKey()) : own;
    }

    private String location(LogPosition table, FileGroup group) {
        return new LoggedLocation(
                        new LogPosition(table.table(), table.tableId(), group.commit()),
                        head.id(),
                        group.sequence(),
                        group.id())
                .text();
    }

    /** One for each group. */
    public List<FileContribution> contributions(LogPosition table) {
        return groups().map(group -> new FileContribution(location(table, group), false, group.counts()))
                .toList();
    }

    public long bytes() {
        return groups().mapToLong(FileGroup::bytes).sum();
    }

    private Stream<FileGroup> groups() {
        return periods.values().stream().flatMap(period -> period.groups().stream());
    }

    /** The files of a split in some periods, each with those of its periods that are selected. */
    public Map<IndexedFile, PeriodSet> select(LogPosition table, PeriodSet wanted, TableSplit split) {
        Map<String, IndexedFile> files = new LinkedHashMap<>();
        Map<String, List<Integer>> selected = new HashMap<>();
        for (PeriodRange range : wanted.ranges()) {
            periods.subMap(range.from(), range.to())
                    .forEach((number, period) -> period.groups().stream()
                            .filter(group -> split.locations().isEmpty() || split.includes(location(table, group)))
                            .flatMap(group -> files(group).stream())
                            .forEach(file -> {
                                files.putIfAbsent(file.file().id(), file);
                                selected.computeIfAbsent(file.file().id(), id -> new ArrayList<>())
                                        .add(number);
                            }));
        }
        Map<IndexedFile, PeriodSet> selection = new LinkedHashMap<>();
        files.forEach((id, file) -> selection.put(file, PeriodSet.of(Objects.requireNonNull(selected.get(id)))));
        return selection;
    }

    /** See {@link TableRows#loggedChanges}. Absent if this index made none of the slices. */
    public Optional<LoggedChange> changeSince(LogPosition table, int period, List<PeriodFingerprint.Slice> built) {
        LongSummaryStatistics sequences = built.stream()
                .flatMap(slice -> LoggedLocation.parse(slice.location()).stream())
                .filter(location -> location.index().equals(head.id()))
                .mapToLong(LoggedLocation::sequence)
                .summaryStatistics();
        return sequences.getCount() == 0
                ? Optional.empty()
                : Optional.of(period(period).changeSince(head.id(), sequences, table.table()));
    }
}
