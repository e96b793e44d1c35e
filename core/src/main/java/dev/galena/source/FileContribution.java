package dev.galena.source;

import dev.galena.model.time.TimePoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The counts and digests of the rows that one location, such as a file, contributes to a table's periods.
 *
 * @param correction see {@link PeriodFingerprint.Slice}
 */
public record FileContribution(String location, boolean correction, List<PeriodStatistics.Group> groups) {
    /**
     * Mixes a salt into a digest. It multiplies, so that digests still add up, and by an odd factor, which loses no
     * bit.
     */
    public static long salt(long digest, long salt) {
        return digest * (salt | 1);
    }

    /** The same rows with {@linkplain #salt salted} digests, so that they differ from equal rows in another role. */
    public FileContribution salted(long salt) {
        return new FileContribution(
                location,
                correction,
                groups.stream()
                        .map(group -> group.with(group.rows(), salt(group.digest(), salt)))
                        .toList());
    }

    static NavigableMap<Integer, PeriodFingerprint> byPeriod(List<FileContribution> contributions) {
        Map<Integer, List<PeriodFingerprint.Slice>> slices = new HashMap<>();
        Map<Integer, Map<List<Optional<String>>, PeriodStatistics.Group>> points = new HashMap<>();
        for (FileContribution contribution : contributions) {
            Map<Integer, PeriodFingerprint.Slice> own = new HashMap<>();
            for (PeriodStatistics.Group group : contribution.groups) {
                own.merge(
                        group.period(),
                        new PeriodFingerprint.Slice(
                                contribution.location, group.rows(), group.digest(), contribution.correction),
                        (first, second) -> new PeriodFingerprint.Slice(
                                contribution.location,
                                first.rows() + second.rows(),
                                first.digest() + second.digest(),
                                contribution.correction));
                points.computeIfAbsent(group.period(), period -> new LinkedHashMap<>())
                        .merge(group.keys(), group, PeriodStatistics.Group::plus);
            }
            own.forEach((period, slice) ->
                    slices.computeIfAbsent(period, key -> new ArrayList<>()).add(slice));
        }
        NavigableMap<Integer, PeriodFingerprint> periods = new TreeMap<>();
        points.forEach((period, groups) -> periods.put(
                period,
                new PeriodFingerprint(
                        List.copyOf(slices.getOrDefault(period, List.of())),
                        groups.values().stream()
                                .map(group -> new TimePoint(
                                        group.keys(),
                                        group.least().map(PeriodStatistics.Moment::text),
                                        group.greatest().map(PeriodStatistics.Moment::text)))
                                .toList())));
        return Collections.unmodifiableNavigableMap(periods);
    }
}
