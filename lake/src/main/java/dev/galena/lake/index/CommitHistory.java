package dev.galena.lake.index;

import dev.galena.lake.log.Commit;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableFile;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the commits between two versions of a table did to its files. */
final class CommitHistory {
    private static final int NAMES_SHOWN = 3;

    private final boolean known;
    private final String latest;
    private final List<Commit> commits;
    private final Map<String, Integer> adders = new HashMap<>();
    private final Map<String, Integer> touchers = new HashMap<>();
    private final Map<Commit.Kind, Set<String>> touchedPartitions = new EnumMap<>(Commit.Kind.class);
    private final Set<Commit.Kind> touchedEverywhere = EnumSet.noneOf(Commit.Kind.class);

    /**
     * Reads the commits.
     *
     * @param commits absent if some are no longer in the log
     * @param latest the name of the last one
     */
    CommitHistory(Optional<List<Commit>> commits, String latest) {
        this.commits = commits.orElse(List.of());
        this.latest = latest;
        known = commits.isPresent();
        boolean repartitioned = false;
        Map<String, TableFile> added = new HashMap<>();
        for (int index = 0; index < this.commits.size(); index++) {
            Commit commit = this.commits.get(index);
            repartitioned |= commit.touched().stream()
                    .map(added::get)
                    .anyMatch(file -> file != null && lacksPartition(commit, file));
            for (LiveFile file : commit.added()) {
                added.put(file.file().path(), file.file());
                adders.put(file.file().id(), index);
                repartitioned |= commit.kind() == Commit.Kind.REWRITE && movesRows(commit, file);
            }
            for (String id : commit.touched()) {
                touchers.put(id, index);
            }
            // Rows that a rewrite has moved are touched under another partition than they were indexed with.
            if (commit.partitions().isEmpty() || repartitioned) {
                touchedEverywhere.add(commit.kind());
            }
            commit.partitions()
                    .ifPresent(touchedPartitions.computeIfAbsent(commit.kind(), kind -> new HashSet<>())::addAll);
        }
    }

    /** Whether a rewrite may have moved rows between partitions, as it does after the partitioning has changed. */
    private static boolean movesRows(Commit rewrite, LiveFile output) {
        String partition = output.file().partition();
        return rewrite.partitions()
                .map(inputs -> !inputs.contains(partition)
                        || inputs.stream()
                                .anyMatch(input -> !TableFile.specOf(input).equals(TableFile.specOf(partition))))
                .orElse(true);
    }

    /** Delta's writers spell one value in several ways, so a commit may remove a file under another partition than it had. */
    private static boolean lacksPartition(Commit remover, TableFile file) {
        return remover.partitions()
                .filter(partitions -> !partitions.contains(file.partition()))
                .isPresent();
    }

    private boolean wasRemovedUnderOtherPartition(TableFile file) {
        Integer remover = touchers.get(file.path());
        return remover != null && lacksPartition(commits.get(remover), file);
    }

    /** The added files, if no commit did anything else. */
    Optional<List<LiveFile>> onlyAppends() {
        return known && commits.stream().allMatch(commit -> commit.kind() == Commit.Kind.APPEND)
                ? Optional.of(commits.stream()
                        .flatMap(commit -> commit.added().stream())
                        .toList())
                : Optional.empty();
    }

    /** Whether the commits are known, and only lead forward. */
    boolean isForward() {
        return known && commits.stream().noneMatch(commit -> commit.kind() == Commit.Kind.ROLLBACK);
    }

    boolean isKnown() {
        return known;
    }

    boolean wasAppended(TableFile file) {
        return is(Commit.Kind.APPEND, adders.get(file.id()));
    }

    /** Whether a commit that only deletes has removed the file with this path, or added the deletes with this id. */
    boolean comesFromDelete(String pathOrId) {
        return is(Commit.Kind.DELETE, touchers.get(pathOrId));
    }

    private boolean is(Commit.Kind kind, @Nullable Integer commit) {
        return commit != null && commits.get(commit).kind() == kind;
    }

    /** The appended files whose rows a later commit has deleted or moved. None if no commit has deleted or replaced rows. */
    List<LiveFile> rewrittenAppends() {
        return commits.stream()
                        .noneMatch(commit -> commit.kind() == Commit.Kind.DELETE || commit.kind() == Commit.Kind.CHANGE)
                ? List.of()
                : commits.stream()
                        .filter(commit -> commit.kind() == Commit.Kind.APPEND)
                        .flatMap(commit -> commit.added().stream())
                        .filter(file -> touchers.containsKey(file.file().path()))
                        .toList();
    }

    /** Whether a commit of some kind may have touched rows that these indexed files had. */
    boolean mayHaveTouched(Commit.Kind kind, List<IndexedFile> files) {
        Set<String> partitions = touchedPartitions.getOrDefault(kind, Set.of());
        return touchedEverywhere.contains(kind)
                || (!partitions.isEmpty()
                        && files.stream()
                                .map(IndexedFile::file)
                                .anyMatch(file ->
                                        partitions.contains(file.partition()) || wasRemovedUnderOtherPartition(file)));
    }

    /**
     * Names the commits that added or touched files or deletes with these ids or paths. Rewrites are left out, since they change
     * no rows. If that leaves none, it names the last commit.
     */
    String describe(Stream<String> ids) {
        return names(ids.flatMap(id -> Stream.of(adders, touchers).flatMap(map -> Stream.ofNullable(map.get(id))))
                .sorted()
                .map(commits::get));
    }

    /** Names the commits that added rows to the partitions of some files. */
    String describeAppendsTo(Stream<TableFile> files) {
        Set<String> partitions = files.map(TableFile::partition).collect(Collectors.toSet());
        return names(commits.stream()
                .filter(commit -> commit.added().stream()
                        .anyMatch(file -> partitions.contains(file.file().partition()))));
    }

    private String names(Stream<Commit> some) {
        List<String> names = some.filter(commit -> commit.kind() != Commit.Kind.REWRITE)
                .map(Commit::name)
                .distinct()
                .toList();
        if (names.isEmpty()) {
            return latest;
        }
        int hidden = Math.max(0, names.size() - NAMES_SHOWN);
        return String.join(", ", names.subList(hidden, names.size()))
                + (hidden > 0 ? " and " + hidden + " earlier" : "");
    }
}
