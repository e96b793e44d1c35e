package dev.galena.snapshot;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.PeriodFingerprint.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Assigns the rows without a readable time to stored periods, file by file. It does no I/O.
 *
 * <p>One undated period would lose the rows of a deleted file at its next build. So the undated rows of a sealed file
 * are stored apart, in a <em>companion</em> of the file's <em>main period</em>, which is the one that has most of its
 * rows. A companion freezes with that period. All other undated rows are in the <em>open</em> period. If that freezes,
 * because a file went before its rows were set apart, the next lower number takes its place.
 */
final class UndatedPeriods {
    /** Added to a dated period, it gives a number that is undated, and far below those of the open periods. */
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

    /** How a file's rows lie in dated periods. */
    private record FileSpread(int mainPeriod, long mainRows, boolean severalPeriods) {
        FileSpread merge(FileSpread other) {
            boolean larger = other.mainRows > mainRows;
            return new FileSpread(
                    larger ? other.mainPeriod : mainPeriod,
                    Math.max(mainRows, other.mainRows),
                    severalPeriods || other.mainPeriod != mainPeriod);
        }
    }

    /**
     * Assigns the listed rows.
     *
     * @param dated the dated periods, in order
     * @param built the undated periods that the cube has
     * @param sealScope the periods that have companions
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

    /** Those of the shrunk slices whose files were edited and not deleted: they still give rows to their main periods. */
    List<Slice> editedSlices(int period) {
        return shrunkSlices(period).stream()
                .filter(slice -> mainPeriod(builtSpreads, slice).map(dated::get).flatMap(PeriodStatus::source).stream()
                        .flatMap(rows -> fileSlices(rows).stream())
                        .anyMatch(listed -> listed.location().equals(slice.location())))
                .toList();
    }

    /** By its recorded location, each file whose undated rows are now in a new one with the same main period. */
    Map<String, String> renamed() {
        return renamed;
    }

    private Map<String, String> findRenames(PeriodFingerprint listed) {
        List<Slice> known = built.values().stream()
                .flatMap(period -> fileSlices(period.facts()).stream())
                .toList();
        Set<String> names = known.stream().map(Slice::location).collect(Collectors.toSet());
        Map<List<Object>, List<String>> arrived = fileSlices(listed).stream()
                .filter(slice -> !names.contains(slice.location()))
                .collect(Collectors.groupingBy(
                        slice -> renameKey(listedSpreads, slice),
                        Collectors.mapping(Slice::location, Collectors.toCollection(ArrayList::new))));
        Map<String, String> found = new HashMap<>();
        for (Slice slice : known) {
            List<String> alike = arrived.getOrDefault(renameKey(builtSpreads, slice), List.of());
            if (!listedUndatedRows.containsKey(slice.location()) && !alike.isEmpty()) {
                found.put(slice.location(), alike.remove(0));
            }
        }
        return found;
    }

    private static List<Object> renameKey(Map<String, FileSpread> files, Slice slice) {
        return List.of(mainPeriod(files, slice), slice.rows(), slice.digest());
    }

    private Map<String, FileSpread> spread(
            Set<String> locations, Function<PeriodStatus, Optional<PeriodFingerprint>> rowsOf) {
        Map<String, FileSpread> spread = new HashMap<>();
        if (!locations.isEmpty()) {
            dated.forEach((period, status) -> rowsOf.apply(status).stream()
                    .flatMap(rows -> fileSlices(rows).stream())
                    .filter(slice -> locations.contains(slice.location()))
                    .forEach(slice -> spread.merge(
                            slice.location(), new FileSpread(period, slice.rows(), false), FileSpread::merge)));
        }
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

    /** Whether a listed file was changed in place. A name that comes back with one new period is another file. */
    private boolean isSameFileAsBuilt(String location) {
        FileSpread spread = listedSpreads.get(location);
        if (spread == null) {
            return listedUndatedRows.containsKey(location);
        }
        return spread.severalPeriods()
                || Optional.ofNullable(dated.get(spread.mainPeriod())).flatMap(PeriodStatus::built).stream()
                        .flatMap(period -> period.facts().slices().stream())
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
        // What corrections hide has the location of its file. What they add has no main period, and so stays open.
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

    /** The frozen period that already holds each listed file's undated rows, which must not be counted again. */
    private Map<String, Integer> frozenOwners(PeriodFingerprint listed) {
        Map<String, Slice> byLocation = new HashMap<>();
        fileSlices(listed).forEach(slice -> byLocation.put(slice.location(), slice));
        Set<Slice> followed = built.entrySet().stream()
                .filter(period -> !frozen.contains(period.getKey()))
                .flatMap(period -> fileSlices(period.getValue().facts()).stream())
                .collect(Collectors.toSet());
        // These are later files than those of the same name that froze.
        followed.forEach(slice -> byLocation.remove(slice.location()));
        Map<String, Integer> owners = new HashMap<>();
        Map<Integer, Integer> byMainPeriod = new HashMap<>();
        Map<Long, List<Integer>> moved = new HashMap<>();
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
                Slice now = byLocation.get(slice.location());
                Optional<Integer> main = mainPeriodOf(period).or(() -> mainPeriod(builtSpreads, slice));
                main.filter(this::isDatedFrozen).ifPresent(key -> byMainPeriod.putIfAbsent(key, period));
                if (now != null
                        && (isSameFileAsBuilt(slice.location()) || main.equals(mainPeriod(listedSpreads, now)))) {
                    owners.put(slice.location(), period);
                } else if (main.filter(this::isDatedFrozen).isEmpty()) {
                    moved.computeIfAbsent(slice.digest(), key -> new ArrayList<>())
                            .add(period);
                }
            }
        });
        for (Slice slice : fileSlices(listed)) {
            List<Integer> former = moved.getOrDefault(slice.digest(), List.of());
            if (!owners.containsKey(slice.location()) && !followed.contains(slice)) {
                mainPeriod(listedSpreads, slice)
                        .map(byMainPeriod::get)
                        .or(() -> former.isEmpty() ? Optional.empty() : Optional.of(former.remove(0)))
                        .ifPresent(owner -> owners.put(slice.location(), owner));
            }
        }
        return owners;
    }

    private static List<Slice> fileSlices(PeriodFingerprint rows) {
        return rows.slices().stream().filter(slice -> !slice.correction()).toList();
    }
}
