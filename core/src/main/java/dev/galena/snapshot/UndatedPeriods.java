package dev.galena.snapshot;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.PeriodFingerprint.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Assigns the rows without a readable time to stored periods, file by file. It does no I/O.
 *
 * <p>If there were only one undated period, its next build would lose the rows of a sealed file that had been deleted.
 * So the undated rows of a sealed file are stored apart. A file's <em>main period</em> is the dated period that has
 * most of its rows. Its undated rows go to that period's <em>companion</em>, an undated period that freezes with it.
 *
 * <p>All other undated rows are in the <em>open</em> period. If that freezes, because a file was deleted before its
 * rows were moved to a companion, the next lower number becomes the open period.
 */
final class UndatedPeriods {
    /** Added to a dated period's number, this gives its companion's, which is far below those of the open periods. */
    private static final int COMPANION_OFFSET = -1_500_000_000;

    private static final int LOWEST_OPEN = -1_200_000_000;

    private final Map<Integer, PeriodStatus> dated;
    private final SortedMap<Integer, BuiltPeriod> built;
    private final Map<String, Long> listedUndatedRows = new HashMap<>();
    private final Map<String, FileSpread> listedSpreads;
    private final Map<String, FileSpread> builtSpreads;
    private final Map<String, String> renamed;
    private final Set<Integer> frozen = new HashSet<>();
    private final SortedMap<Integer, PeriodFingerprint> sources = new TreeMap<>();

    /** How a file's rows are spread over dated periods, and what it has in each. */
    private record FileSpread(int mainPeriod, List<Content> contents) {
        static FileSpread of(List<Content> contents) {
            Comparator<Content> mostRowsFirst = Comparator.comparingLong(content -> -content.rows());
            Content main = Collections.min(contents, mostRowsFirst.thenComparingInt(Content::period));
            return new FileSpread(main.period(), List.copyOf(contents));
        }

        boolean severalPeriods() {
            return contents.stream().anyMatch(content -> content.period() != mainPeriod);
        }
    }

    /** A file's rows in one dated period, whatever its location. */
    private record Content(int period, long rows, long digest) {}

    /**
     * Assigns the listed rows.
     *
     * @param dated the dated periods, in order
     * @param built the undated periods that the cube has
     * @param sealScope the dated periods that are sealed or will be, and so have companions
     */
    UndatedPeriods(
            SortedMap<Integer, PeriodStatus> dated,
            SortedMap<Integer, BuiltPeriod> built,
            Optional<PeriodFingerprint> listed,
            PeriodSet sealScope) {
        this.dated = dated;
        this.built = built;
        listed.ifPresent(rows ->
                fileSlices(rows).forEach(slice -> listedUndatedRows.merge(slice.location(), slice.rows(), Long::sum)));
        listedSpreads = spread(listedUndatedRows.keySet(), PeriodStatus::source);
        builtSpreads = spread(
                built.values().stream()
                        .flatMap(period -> fileSlices(period.facts()).stream())
                        .map(Slice::location)
                        .collect(Collectors.toSet()),
                period -> period.built().map(BuiltPeriod::facts));
        renamed = listed.map(this::findRenames).orElse(Map.of());
        Set<String> lostWhenFrozen = PeriodStatus.lostFiles(
                dated.values().stream().filter(PeriodStatus::frozen).toList());
        built.forEach((period, record) -> {
            if (mainPeriodOf(period).filter(this::isDatedFrozen).isPresent()
                    || shrunkSlices(period).stream()
                            .anyMatch(slice -> wasLostWithFrozenPeriod(slice, lostWhenFrozen))) {
                frozen.add(period);
            }
        });
        listed.ifPresent(rows -> assign(rows, sealScope));
    }

    /** The dated period whose companion this is, if it is one. */
    static Optional<Integer> mainPeriodOf(int period) {
        return period < LOWEST_OPEN ? Optional.of(period - COMPANION_OFFSET) : Optional.empty();
    }

    /** The listed rows of each undated period. */
    SortedMap<Integer, PeriodFingerprint> sources() {
        return sources;
    }

    boolean frozen(int period) {
        return frozen.contains(period);
    }

    /** The built slices of an undated period whose files now have fewer undated rows, or none. */
    List<Slice> shrunkSlices(int period) {
        return Optional.ofNullable(built.get(period)).stream()
                .flatMap(record -> fileSlices(record.facts()).stream())
                .filter(slice -> listedUndatedRows.getOrDefault(slice.location(), 0L) < slice.rows()
                        && !renamed.containsKey(slice.location()))
                .toList();
    }

    /** The shrunk slices whose files were edited and not deleted: they still give rows to their main periods. */
    List<Slice> editedSlices(int period) {
        return shrunkSlices(period).stream()
                .filter(slice -> mainPeriod(builtSpreads, slice).map(dated::get).flatMap(PeriodStatus::source).stream()
                        .flatMap(rows -> fileSlices(rows).stream())
                        .anyMatch(listed -> listed.location().equals(slice.location())))
                .toList();
    }

    /** The new location of each renamed file with undated rows, by its old location. */
    Map<String, String> renamed() {
        return renamed;
    }

    /**
     * The renames that frozen periods should record. A frozen main period keeps its files' old locations, so their
     * undated rows keep them too.
     */
    Map<String, String> renamedWhileFrozen() {
        Map<String, String> moved = frozenRenames();
        moved.values()
                .removeIf(location -> Optional.ofNullable(listedSpreads.get(location))
                        .filter(spread -> isDatedFrozen(spread.mainPeriod()))
                        .isPresent());
        return moved;
    }

    /**
     * Pairs each built file that is no longer listed with a new file that has the same undated rows, and either the
     * same main period or the same rows in some dated period. The latter finds a file that was trimmed and renamed.
     *
     * <p>This decides whether rows were lost, and so which periods freeze. A wrong match would hide a loss, so the test
     * is strict. {@link #frozenOwners} has the opposite risk, and a looser test.
     */
    private Map<String, String> findRenames(PeriodFingerprint listed) {
        List<Slice> known = built.values().stream()
                .flatMap(period -> fileSlices(period.facts()).stream())
                .toList();
        Set<String> names = known.stream().map(Slice::location).collect(Collectors.toSet());
        Map<List<Object>, List<String>> newFilesByKey = new HashMap<>();
        fileSlices(listed).stream()
                .filter(slice -> !names.contains(slice.location()))
                .forEach(slice -> renameKeys(listedSpreads, slice)
                        .forEach(key -> newFilesByKey
                                .computeIfAbsent(key, absent -> new ArrayList<>())
                                .add(slice.location())));
        Map<String, String> found = new HashMap<>();
        Set<String> taken = new HashSet<>();
        for (Slice slice : known) {
            if (!listedUndatedRows.containsKey(slice.location())) {
                renameKeys(builtSpreads, slice).stream()
                        .flatMap(key -> newFilesByKey.getOrDefault(key, List.of()).stream())
                        .filter(location -> !taken.contains(location))
                        .findFirst()
                        .ifPresent(location -> {
                            taken.add(location);
                            found.put(slice.location(), location);
                        });
            }
        }
        return found;
    }

    /** Two files that share one of these keys count as the same file. */
    private static List<List<Object>> renameKeys(Map<String, FileSpread> files, Slice slice) {
        return Stream.concat(
                        Stream.of(mainPeriod(files, slice)),
                        Stream.ofNullable(files.get(slice.location())).flatMap(spread -> spread.contents().stream()))
                .map(evidence -> List.<Object>of(evidence, slice.rows(), slice.digest()))
                .toList();
    }

    private Map<String, FileSpread> spread(
            Set<String> locations, Function<PeriodStatus, Optional<PeriodFingerprint>> rowsOf) {
        Map<String, List<Content>> contents = new HashMap<>();
        if (!locations.isEmpty()) {
            dated.forEach((period, status) -> rowsOf.apply(status).stream()
                    .flatMap(rows -> fileSlices(rows).stream())
                    .filter(slice -> locations.contains(slice.location()))
                    .forEach(slice -> contents.computeIfAbsent(slice.location(), key -> new ArrayList<>())
                            .add(new Content(period, slice.rows(), slice.digest()))));
        }
        Map<String, FileSpread> spread = new HashMap<>();
        contents.forEach((location, own) -> spread.put(location, FileSpread.of(own)));
        return spread;
    }

    private boolean isDatedFrozen(int datedPeriod) {
        PeriodStatus status = dated.get(datedPeriod);
        return status != null && status.frozen();
    }

    private boolean wasLostWithFrozenPeriod(Slice slice, Set<String> lostWhenFrozen) {
        return isSameFileAsBuilt(slice.location())
                ? lostWhenFrozen.contains(slice.location())
                : mainPeriod(builtSpreads, slice).filter(this::isDatedFrozen).isPresent();
    }

    /**
     * Whether a location holds the file that was built, perhaps edited in place. A name that comes back with only
     * new rows, all in one period that was not built from it, is a different file. One that was given those rows and
     * trimmed to them since the last update has the same bytes, so nothing can tell it from that.
     */
    private boolean isSameFileAsBuilt(String location) {
        FileSpread spread = listedSpreads.get(location);
        if (spread == null) {
            return listedUndatedRows.containsKey(location);
        }
        PeriodStatus main = Objects.requireNonNull(dated.get(spread.mainPeriod()));
        return spread.severalPeriods()
                || !hasNewRows(main, location)
                || main.built().stream()
                        .flatMap(period -> period.facts().slices().stream())
                        .anyMatch(slice -> slice.location().equals(location));
    }

    /** Whether a file gives a period rows that it was not built from, under any name. */
    private static boolean hasNewRows(PeriodStatus period, String location) {
        return period.change().added().stream()
                .anyMatch(slice -> slice.location().equals(location));
    }

    private static Optional<Integer> mainPeriod(Map<String, FileSpread> files, Slice slice) {
        return Optional.ofNullable(files.get(slice.location())).map(FileSpread::mainPeriod);
    }

    private void assign(PeriodFingerprint listed, PeriodSet sealScope) {
        Map<String, Integer> owners = frozenOwners(listed);
        int open = Timeline.UNDATED;
        while (frozen.contains(open)) {
            open--;
        }
        Map<Integer, List<Slice>> slices = new HashMap<>();
        // Rows that corrections hide have their file's location, and follow it. Rows that corrections add have no main
        // period, and so stay in the open period.
        for (Slice slice : listed.slices()) {
            int period = Optional.ofNullable(owners.get(slice.location()))
                    .or(() -> mainPeriod(listedSpreads, slice)
                            .filter(sealScope::contains)
                            .map(main -> main + COMPANION_OFFSET)
                            .filter(companion -> !frozen.contains(companion)))
                    .orElse(open);
            slices.computeIfAbsent(period, key -> new ArrayList<>()).add(slice);
        }
        slices.forEach((period, own) -> sources.put(period, listed.withSlices(own)));
    }

    /**
     * By location, the frozen period that already holds each listed file's undated rows, which must not be counted
     * again.
     *
     * <p>A missed match would count rows twice, so this recognises a renamed file more loosely than
     * {@link #findRenames}. Any file whose main period is frozen with undated rows belongs with those rows. Other files
     * match by digest alone, even if their main period has changed or their old location is in use again.
     */
    private Map<String, Integer> frozenOwners(PeriodFingerprint listed) {
        Map<String, Slice> byLocation = new HashMap<>();
        fileSlices(listed).forEach(slice -> byLocation.put(slice.location(), slice));
        Set<Slice> unfrozenSlices = unfrozenSlices();
        // A location that an unfrozen period was built from holds a newer file than the frozen one of the same name.
        unfrozenSlices.forEach(slice -> byLocation.remove(slice.location()));
        Map<String, String> frozenRenames = frozenRenames();
        Map<String, Integer> owners = new HashMap<>();
        Map<Integer, Integer> byMainPeriod = new HashMap<>();
        Map<Long, List<Integer>> ownersByDigest = new HashMap<>();
        built.forEach((period, record) -> {
            if (!frozen.contains(period)) {
                return;
            }
            mainPeriodOf(period).ifPresent(main -> byMainPeriod.put(main, period));
            // All the rows that corrections add are one slice, so those that come later cannot be taken apart.
            record.facts().slices().stream()
                    .filter(slice -> slice.correction() && slice.rows() > 0)
                    .forEach(slice -> owners.put(slice.location(), period));
            for (Slice slice : fileSlices(record.facts())) {
                Slice current = byLocation.get(slice.location());
                Optional<Integer> main = mainPeriodOf(period).or(() -> mainPeriod(builtSpreads, slice));
                main.filter(this::isDatedFrozen).ifPresent(key -> byMainPeriod.putIfAbsent(key, period));
                if (current != null
                        && (isSameFileAsBuilt(slice.location()) || main.equals(mainPeriod(listedSpreads, current)))) {
                    owners.put(slice.location(), period);
                } else if (frozenRenames.containsKey(slice.location())) {
                    owners.put(frozenRenames.get(slice.location()), period);
                } else if (main.filter(this::isDatedFrozen).isEmpty()) {
                    ownersByDigest
                            .computeIfAbsent(slice.digest(), key -> new ArrayList<>())
                            .add(period);
                }
            }
        });
        for (Slice slice : fileSlices(listed)) {
            List<Integer> candidates = ownersByDigest.getOrDefault(slice.digest(), List.of());
            if (!owners.containsKey(slice.location()) && !unfrozenSlices.contains(slice)) {
                mainPeriod(listedSpreads, slice)
                        .map(byMainPeriod::get)
                        .or(() -> candidates.isEmpty() ? Optional.empty() : Optional.of(candidates.remove(0)))
                        .ifPresent(owner -> owners.put(slice.location(), owner));
            }
        }
        return owners;
    }

    /** The renames, without those of a newer file that has taken a frozen one's location. */
    private Map<String, String> frozenRenames() {
        Map<String, String> moved = new HashMap<>(renamed);
        unfrozenSlices().forEach(slice -> moved.remove(slice.location()));
        return moved;
    }

    private Set<Slice> unfrozenSlices() {
        return built.entrySet().stream()
                .filter(period -> !frozen.contains(period.getKey()))
                .flatMap(period -> fileSlices(period.getValue().facts()).stream())
                .collect(Collectors.toSet());
    }

    private static List<Slice> fileSlices(PeriodFingerprint rows) {
        return rows.slices().stream().filter(slice -> !slice.correction()).toList();
    }
}
