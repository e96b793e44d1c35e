package dev.galena.query.plan;

import dev.galena.model.Model;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.CubeStatus;
import dev.galena.source.PeriodFingerprint.Slice;
import dev.galena.source.TableLocations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the lost rows of one cube that another cube has frozen too. Being sealed there is not enough. */
final class FrozenCopies {
    private final CubeStatus holder;
    private final CubeStatus other;
    private final Model model;
    private final boolean sameAxis;

    /** A file's rows in one period. Each cube numbers its periods itself, so on different axes a file counts whole. */
    private record FileRows(String location, Optional<Integer> period) {}

    private record Content(long rows, long digest) {
        Content plus(Content more) {
            return new Content(rows + more.rows, digest + more.digest);
        }
    }

    FrozenCopies(CubeStatus holder, CubeStatus other, Model model) {
        this.holder = holder;
        this.other = other;
        this.model = model;
        sameAxis = holder.cube().time().definition().equals(other.cube().time().definition());
    }

    /** Those of the holder's periods whose lost slices are all in the other cube. */
    PeriodSet among(Map<Integer, List<Slice>> lost) {
        Map<FileRows, Content> wanted = new HashMap<>();
        lost.forEach((period, slices) -> add(wanted, period, slices));
        Map<FileRows, Content> held = new HashMap<>();
        for (int period : other.frozen().periods()) {
            add(held, period, other.period(period).built().orElseThrow().facts().slices());
        }
        Set<FileRows> found = new HashSet<>();
        Map<FileRows, Content> unknown = new HashMap<>();
        wanted.forEach((file, content) -> {
            Content own = held.remove(file);
            if (own == null) {
                unknown.put(file, content);
            } else if (own.rows() >= content.rows()) {
                found.add(file);
            }
        });
        if (!unknown.isEmpty()) {
            found.addAll(renamed(unknown, held));
        }
        return PeriodSet.of(lost.entrySet().stream()
                .filter(period ->
                        period.getValue().stream().allMatch(slice -> found.contains(fileRows(slice, period.getKey()))))
                .map(Map.Entry::getKey)
                .toList());
    }

    /** Two cubes know a file by different names if it was renamed between their updates. */
    private Set<FileRows> renamed(Map<FileRows, Content> wanted, Map<FileRows, Content> held) {
        String ours = holder.cube().star().factTable();
        Predicate<String> inOurs = TableLocations.includedIn(model, ours);
        Predicate<String> inTheirs =
                TableLocations.includedIn(model, other.cube().star().factTable());
        List<Long> ourFactors = TableLocations.digestFactors(model, ours);
        List<Long> theirFactors =
                TableLocations.digestFactors(model, other.cube().star().factTable());
        Map<List<Object>, List<Content>> candidates = new HashMap<>();
        held.forEach((file, content) -> {
            // Equal rows in a file of another member of a union are other rows.
            if (inOurs.test(file.location()) || !inTheirs.test(file.location())) {
                candidates
                        .computeIfAbsent(List.of(file.period(), content.rows()), key -> new ArrayList<>())
                        .add(content);
            }
        });
        Set<FileRows> found = new HashSet<>();
        wanted.forEach((file, content) -> {
            List<Content> alike = candidates.getOrDefault(List.of(file.period(), content.rows()), List.of());
            alike.stream()
                    .filter(copy -> ourFactors.stream()
                            .anyMatch(our -> theirFactors.stream()
                                    .anyMatch(their -> content.digest() * their == copy.digest() * our)))
                    .findFirst()
                    .ifPresent(copy -> {
                        alike.remove(copy);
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
