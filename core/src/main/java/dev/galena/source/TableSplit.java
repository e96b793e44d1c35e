package dev.galena.source;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Some of a table's files. The portions of one {@link #cut} have each row exactly once.
 *
 * @param locations absent for all
 * @param corrections whether the rows that corrections bring belong to it
 */
public record TableSplit(Optional<Set<String>> locations, boolean corrections) {
    public static final TableSplit ALL = new TableSplit(Optional.empty(), true);

    /** Portions of at most so many rows, or of one file that has more. */
    public static List<TableSplit> cut(List<PeriodFingerprint.Slice> slices, long mostRows) {
        Map<String, Long> files = new LinkedHashMap<>();
        slices.stream()
                .filter(slice -> !slice.correction())
                .forEach(slice -> files.merge(slice.location(), slice.rows(), Long::sum));
        List<TableSplit> portions = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        long rows = 0;
        for (Map.Entry<String, Long> file : files.entrySet()) {
            if (!taken.isEmpty() && rows + file.getValue() > mostRows) {
                portions.add(new TableSplit(Optional.of(Set.copyOf(taken)), portions.isEmpty()));
                taken.clear();
                rows = 0;
            }
            taken.add(file.getKey());
            rows += file.getValue();
        }
        portions.add(portions.isEmpty() ? ALL : new TableSplit(Optional.of(taken), false));
        return portions;
    }

    /** The files of some slices, with the rows that corrections bring if those are among them. */
    public static TableSplit of(List<PeriodFingerprint.Slice> slices) {
        return new TableSplit(
                Optional.of(slices.stream()
                        .filter(slice -> !slice.correction())
                        .map(PeriodFingerprint.Slice::location)
                        .collect(Collectors.toSet())),
                slices.stream().anyMatch(slice -> slice.correction() && slice.rows() > 0));
    }

    public TableSplit intersect(TableSplit other) {
        return new TableSplit(
                locations
                        .map(own -> own.stream().filter(other::includes).collect(Collectors.toSet()))
                        .or(other::locations),
                corrections && other.corrections);
    }

    public boolean includes(String location) {
        return locations.isEmpty() || locations.get().contains(location);
    }

    /** Its rows among these. That is exact for all files; for some, it counts in those that corrections hide. */
    public long maxRows(List<PeriodFingerprint.Slice> slices) {
        return slices.stream()
                .filter(slice -> locations.isEmpty()
                        || (slice.correction() ? corrections && slice.rows() > 0 : includes(slice.location())))
                .mapToLong(PeriodFingerprint.Slice::rows)
                .sum();
    }
}
