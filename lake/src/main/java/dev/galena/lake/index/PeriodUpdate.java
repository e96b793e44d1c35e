package dev.galena.lake.index;

import dev.galena.source.PeriodStatistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Regroups the periods of an index for one update. It does no I/O, except to load the files of the groups that it changes. */
final class PeriodUpdate {
    /** Older groups are merged, so that a period does not keep one for each commit. A cube that is further behind rebuilds the period. */
    private static final Duration MERGE_AGE = Duration.ofDays(7);

    private final Function<FileGroup, List<IndexedFile>> filesOf;
    private final CommitHistory history;
    private final long sequence;
    private final long maxRows;
    private final Map<String, List<IndexedFile>> newFiles = new HashMap<>();

    /** A group has at most {@code maxRows}, unless it is one file, so that a large period can be divided between tasks. */
    PeriodUpdate(Function<FileGroup, List<IndexedFile>> filesOf, CommitHistory history, long sequence, long maxRows) {
        this.filesOf = filesOf;
        this.history = history;
        this.sequence = sequence;
        this.maxRows = maxRows;
    }

    /** The files of the groups that it has made, by key. */
    Map<String, List<IndexedFile>> newFiles() {
        return newFiles;
    }

    IndexedPeriod append(IndexedPeriod period, List<IndexedFile> added) {
        if (added.isEmpty()) {
            return period;
        }
        List<FileGroup> groups = new ArrayList<>(period.groups());
        groups.addAll(group(added, history.describe(ids(added)), sequence));
        return new IndexedPeriod(groups, period.changed(), period.deletions(), sequence);
    }

    /**
     * The period after some of its files have gone or been counted again.
     *
     * @param outdated the ids of those files
     * @param counted the period's entries for the files that are new or were counted again
     * @param appendedRows see {@link RowChange.Replacement}
     * @param deletesOf the ids of a live file's deletes, by the file's id
     */
    IndexedPeriod replace(
            IndexedPeriod before,
            Set<String> outdated,
            List<IndexedFile> counted,
            OptionalLong appendedRows,
            Function<String, Stream<String>> deletesOf) {
        IndexedPeriod after = regroup(before, outdated, counted, appendedRows, deletesOf);
        long appended = counted.stream()
                .filter(file -> history.wasAppended(file.file()))
                .mapToLong(IndexedFile::digest)
                .sum();
        return after.restoredTo(after.digest() - appended);
    }

    private IndexedPeriod regroup(
            IndexedPeriod before,
            Set<String> outdated,
            List<IndexedFile> counted,
            OptionalLong appendedRows,
            Function<String, Stream<String>> deletesOf) {
        Map<String, IndexedFile> added = new LinkedHashMap<>();
        counted.forEach(file -> added.put(file.file().id(), file));
        List<IndexedFile> removed = new ArrayList<>();
        List<FileGroup> untouched = new ArrayList<>();
        List<FileGroup> touched = new ArrayList<>();
        List<IndexedFile> remaining = new ArrayList<>();
        for (FileGroup group : before.groups()) {
            List<IndexedFile> files = new ArrayList<>();
            for (IndexedFile file : filesOf.apply(group)) {
                IndexedFile current = added.get(file.file().id());
                if (!outdated.contains(file.file().id())) {
                    files.add(file);
                } else if (current != null && current.hasRowsOf(file)) {
                    files.add(added.remove(file.file().id()));
                } else {
                    removed.add(file);
                }
            }
            if (files.size() < filesOf.apply(group).size()) {
                touched.add(group);
                remaining.addAll(files);
            } else {
                untouched.add(
                        files.equals(filesOf.apply(group))
                                ? group
                                : group(group.id(), files, group.commit(), group.sequence()));
            }
        }
        if (removed.isEmpty()) {
            return append(before.with(untouched), List.copyOf(added.values()));
        }
        List<IndexedFile> appended = added.values().stream()
                .filter(file -> history.wasAppended(file.file()))
                .toList();
        List<IndexedFile> replacements = added.values().stream()
                .filter(file -> !history.wasAppended(file.file()))
                .toList();
        RowChange.Replacement files =
                new RowChange.Replacement(removed, IndexedFile.rows(replacements), appendedRows, deletesOf);
        RowChange change = RowChange.of(files, history);

        remaining.addAll(replacements);
        if (change == RowChange.MOVED) {
            FileGroup newest = Collections.max(touched, Comparator.comparingLong(FileGroup::sequence));
            untouched.addAll(group(remaining, newest.commit(), newest.sequence()));
            return append(before.with(untouched), appended);
        }
        if (change == RowChange.MIXED) {
            untouched.addAll(
                    group(remaining, history.describeAppendsTo(removed.stream().map(IndexedFile::file)), sequence));
            return append(new IndexedPeriod(untouched, before.changed(), before.deletions(), sequence), appended);
        }

        remaining.addAll(appended);
        untouched.forEach(group -> remaining.addAll(
                newFiles.containsKey(group.filesKey()) ? newFiles.remove(group.filesKey()) : filesOf.apply(group)));
        IndexedPeriod.Event event = new IndexedPeriod.Event(
                sequence,
                history.describe(
                        Stream.concat(removed.stream().map(file -> file.file().path()), ids(added.values()))
                                .flatMap(id -> Stream.concat(Stream.of(id), deletesOf.apply(id)))));
        boolean deleted = change == RowChange.DELETED;
        boolean onlyDeleted =
                deleted && files.grown() < 0 && appended.isEmpty() && appendedRows.equals(OptionalLong.of(0));
        return new IndexedPeriod(
                group(remaining, event.commit(), sequence),
                event,
                deleted ? before.deletionsWith(event) : before.deletions(),
                onlyDeleted ? before.added() : sequence);
    }

    /** The period with its old groups merged; absent if it has nothing to merge. */
    Optional<IndexedPeriod> mergeOldGroups(IndexedPeriod period) {
        List<FileGroup> old = period.groups().stream()
                .filter(group -> sequence - group.sequence() > MERGE_AGE.toMillis())
                .toList();
        if (old.stream().allMatch(group -> group.sequence() == old.get(0).sequence())) {
            return Optional.empty();
        }
        FileGroup newest = Collections.max(old, Comparator.comparingLong(FileGroup::sequence));
        List<FileGroup> groups = group(
                old.stream().flatMap(group -> filesOf.apply(group).stream()).toList(),
                newest.commit(),
                newest.sequence());
        period.groups().stream()
                .filter(group -> group.sequence() > newest.sequence())
                .forEach(groups::add);
        return Optional.of(period.with(groups));
    }

    private static Stream<String> ids(Collection<IndexedFile> files) {
        return files.stream().map(file -> file.file().id());
    }

    private List<FileGroup> group(List<IndexedFile> files, String commit, long groupSequence) {
        List<FileGroup> groups = new ArrayList<>();
        int first = 0;
        long rows = 0;
        for (int index = 0; index < files.size(); index++) {
            rows += files.get(index).rows();
            if (index + 1 == files.size() || rows + files.get(index + 1).rows() > maxRows) {
                groups.add(group(IndexStore.newId(), files.subList(first, index + 1), commit, groupSequence));
                first = index + 1;
                rows = 0;
            }
        }
        return groups;
    }

    private FileGroup group(String id, List<IndexedFile> files, String commit, long groupSequence) {
        String key = IndexStore.newId();
        newFiles.put(key, List.copyOf(files));
        Map<List<Optional<String>>, PeriodStatistics.Group> counts = new LinkedHashMap<>();
        files.forEach(file ->
                file.counts().forEach(count -> counts.merge(count.keys(), count, PeriodStatistics.Group::plus)));
        long bytes = files.stream()
                .mapToLong(file -> file.file().bytes() / file.periods().size())
                .sum();
        return new FileGroup(id, commit, groupSequence, key, bytes, List.copyOf(counts.values()));
    }
}
