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
 * Some of a table's locations. The splits that {@link #cut} returns have each row exactly once.
 *
 * @param locations absent for all
 * @param corrections whether it includes the rows that corrections add
 */
public record TableSplit(Optional<Set<String>> locations, boolean corrections) {
    public static final TableSplit ALL = new TableSplit(Optional.empty(), true);

    /** Divides slices into splits of at most this many rows. A file with more is a split of its own. */
    public static List<TableSplit> cut(List<PeriodFingerprint.Slice> slices, long maxRows) {
        Map<String, Long> files = new LinkedHashMap<>();
        slices.stream()
                .filter(slice -> !slice.correction())
                .forEach(slice -> files.merge(slice.location(), slice.rows(), Long::sum));
        List<TableSplit> splits = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        long rows = 0;
        for (Map.Entry<String, Long> file : files.entrySet()) {
            if (!taken.isEmpty() && rows + file.getValue() > maxRows) {
                splits.add(new TableSplit(Optional.of(Set.copyOf(taken)), splits.isEmpty()));
                taken.clear();
                rows = 0;
            }
            taken.add(file.getKey());
            rows += file.getValue();
        }
        splits.add(splits.isEmpty() ? ALL : new TableSplit(Optional.of(taken), false));
        return splits;
    }

    /** The locations of some slices. It includes the rows that corrections add if one of the slices holds them. */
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

    /**
     * The number of its rows in these slices. It is exact for {@link #ALL}, and otherwise includes rows that
     * corrections hide.
     */
    public long maxRows(List<PeriodFingerprint.Slice> slices) {
        return slices.stream()
                .filter(slice -> locations.isEmpty()
                        || (slice.correction() ? corrections && slice.rows() > 0 : includes(slice.location())))
                .mapToLong(PeriodFingerprint.Slice::rows)
                .sum();
    }
}
