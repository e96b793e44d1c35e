package dev.galena.query.plan;

import dev.galena.model.Model;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.CubeStatus;
import dev.galena.source.LoggedLocation;
import dev.galena.source.PeriodFingerprint.Slice;
import dev.galena.source.TableLocations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * Finds which of one cube's frozen rows another cube has frozen too. It is not enough that the other cube has sealed
 * them.
 */
final class FrozenCopyFinder {
    private final CubeStatus holder;
    private final CubeStatus other;
    private final Model model;
    private final boolean sameAxis;

    /**
     * A file's rows in one period. If the two cubes have different time axes, their periods do not correspond, so the
     * whole file is compared.
     */
    private record FileRows(String location, Optional<Integer> period) {}

    private record Content(long rows, long digest) {
        Content plus(Content more) {
            return new Content(rows + more.rows, digest + more.digest);
        }
    }

    FrozenCopyFinder(CubeStatus holder, CubeStatus other, Model model) {
        this.holder = holder;
        this.other = other;
        this.model = model;
        sameAxis = holder.cube().time().definition().equals(other.cube().time().definition());
    }

    /** The holder's periods whose lost slices are all in the other cube. */
    PeriodSet periodsHeldByOther(Map<Integer, List<Slice>> lost) {
        Map<FileRows, Content> wanted = new HashMap<>();
        lost.forEach((period, slices) -> add(wanted, period, slices));
        Map<FileRows, Content> held = new HashMap<>();
        for (int period : other.frozen().periods()) {
            add(held, period, other.period(period).built().orElseThrow().facts().slices());
        }
        Set<FileRows> found = new HashSet<>();
        Map<FileRows, Content> unmatched = new HashMap<>();
        wanted.forEach((file, content) -> {
            Content own = held.remove(file);
            if (own == null) {
                unmatched.put(file, content);
            } else if (own.rows() >= content.rows()) {
                found.add(file);
            }
        });
        if (!unmatched.isEmpty()) {
            found.addAll(matchRenamedFiles(unmatched, held));
        }
        BiPredicate<Integer, String> logged = new LoggedCopyFinder(holder, other).held();
        return PeriodSet.of(lost.entrySet().stream()
                .filter(period -> period.getValue().stream()
                        .allMatch(slice -> LoggedLocation.tableId(slice.location())
                                .map(tableId -> logged.test(period.getKey(), tableId))
                                .orElseGet(() -> found.contains(fileRows(slice, period.getKey())))))
                .map(Map.Entry::getKey)
                .toList());
    }

    /**
     * Matches files by content. Two cubes record different names for a file if it was renamed between their updates.
     */
    private Set<FileRows> matchRenamedFiles(Map<FileRows, Content> wanted, Map<FileRows, Content> held) {
        String ours = holder.cube().star().factTable();
        Predicate<String> inOurs = TableLocations.includedIn(model, ours);
        Predicate<String> inTheirs =
                TableLocations.includedIn(model, other.cube().star().factTable());
        List<Long> ourFactors = TableLocations.digestFactors(model, ours);
        List<Long> theirFactors =
                TableLocations.digestFactors(model, other.cube().star().factTable());
        Map<List<Object>, List<Content>> candidates = new HashMap<>();
        held.forEach((file, content) -> {
            // A file of another member of a union is not a copy, even if its rows are equal.
            if (inOurs.test(file.location()) || !inTheirs.test(file.location())) {
                candidates
                        .computeIfAbsent(List.of(file.period(), content.rows()), key -> new ArrayList<>())
                        .add(content);
            }
        });
        Set<FileRows> found = new HashSet<>();
        wanted.forEach((file, content) -> {
            List<Content> sameRowCount = candidates.getOrDefault(List.of(file.period(), content.rows()), List.of());
            sameRowCount.stream()
                    .filter(copy -> ourFactors.stream()
                            .anyMatch(our -> theirFactors.stream()
                                    .anyMatch(their -> content.digest() * their == copy.digest() * our)))
                    .findFirst()
                    .ifPresent(copy -> {
                        sameRowCount.remove(copy);
                        found.add(file);
                    });
        });
        return found;
    }

    private void add(Map<FileRows, Content> files, int period, List<Slice> slices) {
        slices.stream()
                .filter(slice -> !slice.correction())
                .forEach(slice ->
                        files.merge(fileRows(slice, period), new Content(slice.rows(), slice.digest()), Content::plus));
    }

    private FileRows fileRows(Slice slice, int period) {
        return new FileRows(
                slice.location(), sameAxis ? Optional.of(Math.max(period, Timeline.UNDATED)) : Optional.empty());
    }
}
