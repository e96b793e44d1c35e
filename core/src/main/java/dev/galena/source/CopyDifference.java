package dev.galena.source;

import dev.galena.source.PeriodFingerprint.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Applies the rules on lost rows to the copy of a database table. Its files are Galena's own, so only its rows count: a
 * period has vanished if over half of them are gone, however they were divided into partitions.
 */
final class CopyDifference {
    private CopyDifference() {}

    /**
     * Counts a partition that has shrunk as lost, and what the table still has in the period as remaining.
     *
     * @param keepsRows whether rows that left the period are not lost, as when undated rows are given a time
     */
    static PeriodDifference adjust(PeriodDifference difference, Optional<PeriodFingerprint> listed, boolean keepsRows) {
        List<Slice> lost = new ArrayList<>(difference.lost());
        List<Slice> replaced = new ArrayList<>(difference.replaced());
        List<Slice> gained = new ArrayList<>(difference.gained());
        List<Slice> shrunk = Stream.concat(lost.stream(), replaced.stream())
                .filter(built -> partition(built).isPresent())
                .filter(built -> difference.lost().contains(built)
                        || difference.gained().stream().anyMatch(slice -> isLeftOf(slice, built)))
                .toList();
        if (shrunk.isEmpty()) {
            return difference;
        }
        replaced.removeAll(shrunk);
        lost.removeAll(shrunk);
        List<Slice> remaining = new ArrayList<>(difference.remaining());
        if (!keepsRows) {
            lost.addAll(shrunk);
            gained.removeIf(slice -> shrunk.stream().anyMatch(built -> isLeftOf(slice, built)));
            Set<Optional<String>> tables =
                    shrunk.stream().map(CopyDifference::table).collect(Collectors.toSet());
            listed.stream()
                    .flatMap(rows -> rows.slices().stream())
                    .filter(slice -> tables.contains(table(slice)) && !gained.contains(slice))
                    .forEach(remaining::add);
        }
        return new PeriodDifference(
                false,
                difference.misread(),
                false,
                lost,
                replaced,
                gained,
                remaining,
                difference.logged(),
                difference.locations());
    }

    private static boolean isLeftOf(Slice slice, Slice built) {
        return slice.rows() < built.rows() && partition(slice).equals(partition(built));
    }

    private static Optional<String> partition(Slice slice) {
        return CopyLocation.parse(slice.location()).map(CopyLocation::describe);
    }

    private static Optional<String> table(Slice slice) {
        return CopyLocation.parse(slice.location()).map(CopyLocation::table);
    }
}
