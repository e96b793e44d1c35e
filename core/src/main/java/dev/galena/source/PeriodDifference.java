package dev.galena.source;

import dev.galena.source.PeriodFingerprint.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a period's rows differ from those that it was built from. The lists of slices leave out corrections, and are
 * empty if rows have only moved between files. Rows that an earlier release put into the period by misreading them
 * count as neither lost nor replaced.
 *
 * @param sameRows whether it has the rows that were built, and they were read correctly
 * @param misread whether an earlier release built it from files that it read wrongly, or should not have read
 * @param appended whether it has exactly the rows that were built, and all those that the gained files have in it
 * @param lost the built slices whose file now has no rows in the period, and whose rows are in no other file
 * @param replaced the built slices whose file now has other rows in the period
 * @param gained the listed slices that are new or rewritten
 * @param remaining the listed slices that hold what is left of the lost ones, in a table with a log or a copy
 * @param logged the causes that the tables' logs give for changes to built rows; for messages
 * @param locations the files, and the folders of corrections, that differ; for messages
 */
public record PeriodDifference(
        boolean sameRows,
        boolean misread,
        boolean appended,
        List<Slice> lost,
        List<Slice> replaced,
        List<Slice> gained,
        List<Slice> remaining,
        List<String> logged,
        List<String> locations) {
    /**
     * Compares a period's slices, some of which may come from tables with a log.
     *
     * @param others compares the slices that no log explains, and those that it says were kept
     */
    static PeriodDifference withLog(
            PeriodFingerprint built,
            Optional<PeriodFingerprint> listed,
            List<LoggedChange> changes,
            BiFunction<PeriodFingerprint, Optional<PeriodFingerprint>, PeriodDifference> others) {
        if (changes.isEmpty()) {
            return others.apply(built, listed);
        }
        List<Slice> before = new ArrayList<>(built.slices());
        List<Slice> after =
                new ArrayList<>(listed.map(PeriodFingerprint::slices).orElse(List.of()));
        List<Slice> lost = new ArrayList<>();
        List<Slice> gained = new ArrayList<>();
        List<Slice> remaining = new ArrayList<>();
        List<String> causes = new ArrayList<>();
        for (LoggedChange change : Set.copyOf(changes).stream()
                .sorted(Comparator.comparing(LoggedChange::index))
                .toList()) {
            List<Slice> then = before.stream().filter(change::concerns).toList();
            List<Slice> now = after.stream().filter(change::concerns).toList();
            List<Slice> kept = now.stream().filter(change::precedesBuild).toList();
            before.removeIf(change::concerns);
            if (haveSameRows(then, now)) {
                before.addAll(now);
            } else if (change.kind() == LoggedChange.Kind.KEPT && rows(kept) == rows(then)) {
                before.addAll(kept);
            } else if (change.kind() == LoggedChange.Kind.KEPT) {
                // A compaction has mixed the added rows with the built ones, so they cannot be read by themselves.
                after.removeIf(change::concerns);
                gained.addAll(now);
                now.stream()
                        .filter(slice -> !change.precedesBuild(slice))
                        .forEach(slice -> causes.add(LoggedLocation.describe(slice.location()) + " added rows"));
            } else {
                after.removeIf(change::concerns);
                (change.kind() == LoggedChange.Kind.DELETED ? remaining : gained).addAll(now);
                lost.addAll(change.kind() == LoggedChange.Kind.CHANGED ? List.of() : then);
                causes.add(change.cause());
            }
        }
        PeriodDifference rest = others.apply(built.withSlices(before), listed.map(all -> all.withSlices(after)));
        if (causes.isEmpty() && gained.isEmpty()) {
            return rest;
        }
        lost.addAll(rest.lost);
        gained.addAll(rest.gained);
        return new PeriodDifference(
                false, rest.misread, false, lost, rest.replaced, gained, remaining, causes, rest.locations);
    }

    private static long rows(List<Slice> slices) {
        return slices.stream().mapToLong(Slice::rows).sum();
    }

    /**
     * Compares a period's slices.
     *
     * @param misreadFiles the listed files that the build would have read wrongly
     * @param misplaced whether a built slice was in the period only because it was misread, so that no rows are lost
     * @param repaired whether a built slice's file may have left the period without losing rows
     */
    static PeriodDifference between(
            PeriodFingerprint built,
            Optional<PeriodFingerprint> listed,
            Set<String> misreadFiles,
            Predicate<Slice> misplaced,
            Predicate<Slice> repaired) {
        List<Slice> before = built.slices();
        List<Slice> after = listed.map(PeriodFingerprint::slices).orElse(List.of());
        if (listed.isPresent() && haveSameRows(before, after)) {
            List<String> misread = misreadFiles.stream().sorted().toList();
            return new PeriodDifference(
                    misread.isEmpty(),
                    !misread.isEmpty(),
                    false,
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    misread);
        }
        List<Slice> removed = without(before, after, Function.identity());
        List<Slice> added = without(after, before, Function.identity());
        List<Slice> missing = List.of();
        List<Slice> gained = List.of();
        if (!haveSameRows(ofFiles(removed), ofFiles(added))) {
            missing = without(ofFiles(removed), ofFiles(added), PeriodDifference::content);
            gained = without(ofFiles(added), ofFiles(removed), PeriodDifference::content);
        }
        Set<String> rewritten = gained.stream().map(Slice::location).collect(Collectors.toSet());
        Set<String> misread = before.stream()
                .map(Slice::location)
                .filter(misreadFiles::contains)
                .collect(Collectors.toCollection(TreeSet::new));
        List<Slice> lost = new ArrayList<>();
        List<Slice> replaced = new ArrayList<>();
        for (Slice slice : missing) {
            if (misplaced.test(slice)) {
                misread.add(slice.location());
            } else if (rewritten.contains(slice.location())) {
                replaced.add(slice);
            } else if (!repaired.test(slice)) {
                lost.add(slice);
            }
        }
        // A scan selects by location, and a union may have one file twice. So no built slice may share a gained one's.
        boolean appended = !gained.isEmpty()
                && missing.isEmpty()
                && misreadFiles.isEmpty()
                && Stream.concat(removed.stream(), added.stream()).noneMatch(Slice::correction)
                && after.stream()
                                .filter(slice -> rewritten.contains(slice.location()))
                                .count()
                        == gained.size();
        return new PeriodDifference(
                false,
                !misread.isEmpty(),
                appended,
                List.copyOf(lost),
                List.copyOf(replaced),
                gained,
                List.of(),
                List.of(),
                Stream.concat(Stream.concat(added.stream(), removed.stream()).map(Slice::location), misread.stream())
                        .distinct()
                        .toList());
    }

    private static boolean haveSameRows(List<Slice> first, List<Slice> second) {
        PeriodFingerprint one = new PeriodFingerprint(first, List.of());
        PeriodFingerprint other = new PeriodFingerprint(second, List.of());
        return one.rows() == other.rows() && one.digest() == other.digest();
    }

    private static List<Slice> ofFiles(List<Slice> slices) {
        return slices.stream().filter(slice -> !slice.correction()).toList();
    }

    private static List<Long> content(Slice slice) {
        return List.of(slice.rows(), slice.digest());
    }

    /**
     * A multiset difference. Each of the others cancels only one slice, since two files with equal rows count twice.
     */
    private static <K> List<Slice> without(List<Slice> slices, List<Slice> others, Function<Slice, K> key) {
        Map<K, Integer> unused = new HashMap<>();
        others.forEach(other -> unused.merge(key.apply(other), 1, Integer::sum));
        List<Slice> rest = new ArrayList<>();
        for (Slice slice : slices) {
            if (unused.merge(key.apply(slice), -1, Integer::sum) < 0) {
                rest.add(slice);
            }
        }
        return List.copyOf(rest);
    }
}
