package dev.galena.lifecycle;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.Segment;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.CopyLocation;
import dev.galena.source.LoggedLocation;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.SourceFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks that the inputs of some segments still exist. It is for segments that were built under other time settings,
 * whose periods cannot be compared with the source's.
 */
final class LostInputCheck {
    private LostInputCheck() {}

    /**
     * Describes one input of the segments that the source has lost, as a clause for a message; empty if none is lost.
     */
    static Optional<String> describeLoss(List<Segment> segments, CubeStatus status, Set<String> joinedFiles) {
        List<BuiltPeriod> built = segments.stream()
                .flatMap(segment -> segment.periods().values().stream())
                .toList();
        Map<String, Long> present =
                rowsByFile(status.periods().values().stream().flatMap(period -> period.source().stream()));
        return rowsByFile(built.stream().map(BuiltPeriod::facts)).entrySet().stream()
                .filter(file -> present.getOrDefault(file.getKey(), 0L) < file.getValue())
                .map(file -> file.getKey() + (present.containsKey(file.getKey()) ? " has lost rows" : " is gone"))
                .findFirst()
                .or(() -> status.cube().storedJoins().stream()
                        .filter(join -> built.stream()
                                .flatMap(period ->
                                        Stream.ofNullable(period.joins().get(join.id())))
                                .anyMatch(input -> !joinedFiles.containsAll(input.snapshot())))
                        .map(join -> "a snapshot of " + join.table() + " is gone")
                        .findFirst());
    }

    /** The content hashes of the files that the cube's joined tables have now; none if no segment needs the check. */
    static Set<String> joinedFileHashes(Snapshot snapshot, CubeStatus status) {
        if (status.segmentsOnOtherAxis().isEmpty()) {
            return Set.of();
        }
        return status.cube().storedJoins().stream()
                .flatMap(join -> snapshot.source().table(join.table()).files().stream())
                .map(SourceFile::hash)
                .collect(Collectors.toSet());
    }

    private static Map<String, Long> rowsByFile(Stream<PeriodFingerprint> periods) {
        return periods.flatMap(period -> period.slices().stream())
                .filter(slice -> !slice.correction())
                .collect(Collectors.toMap(
                        LostInputCheck::fileOf, PeriodFingerprint.Slice::rows, Long::sum, TreeMap::new));
    }

    /** A table with a log counts as one file, and so does a copy's month, since their slices depend on the time settings. */
    private static String fileOf(PeriodFingerprint.Slice slice) {
        return LoggedLocation.parse(slice.location())
                .map(logged -> logged.position().table())
                .or(() -> CopyLocation.parse(slice.location()).map(CopyLocation::month))
                .orElse(slice.location());
    }
}
