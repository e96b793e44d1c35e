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
import java.util.stream.Stream;

/** What one file, or the corrections, give to a table's periods. */
public record FileContribution(String location, boolean correction, List<PeriodStatistics.Group> groups) {
    /** Mixes something into a digest so that digests still add up. An odd factor loses no bit. */
    public static long salt(long digest, long salt) {
        return digest * (salt | 1);
    }

    public FileContribution salted(long salt) {
        return new FileContribution(
                location,
                correction,
                groups.stream()
                        .map(group -> group.with(group.rows(), salt(group.digest(), salt)))
                        .toList());
    }

    static NavigableMap<Integer, PeriodFingerprint> byPeriod(List<FileContribution> shares) {
        Map<Integer, List<PeriodFingerprint.Slice>> slices = new HashMap<>();
        Map<Integer, Map<List<Optional<String>>, PeriodStatistics.Group>> points = new HashMap<>();
        for (FileContribution fileContribution : shares) {
            Map<Integer, PeriodFingerprint.Slice> own = new HashMap<>();
            for (PeriodStatistics.Group group : fileContribution.groups) {
                own.merge(
                        group.period(),
                        new PeriodFingerprint.Slice(
                                fileContribution.location, group.rows(), group.digest(), fileContribution.correction),
                        (first, second) -> new PeriodFingerprint.Slice(
                                fileContribution.location,
                                first.rows() + second.rows(),
                                first.digest() + second.digest(),
                                fileContribution.correction));
                points.computeIfAbsent(group.period(), period -> new LinkedHashMap<>())
                        .merge(group.keys(), group, FileContribution::span);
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

    private static PeriodStatistics.Group span(PeriodStatistics.Group first, PeriodStatistics.Group second) {
        return new PeriodStatistics.Group(
                first.period(),
                first.keys(),
                first.rows() + second.rows(),
                first.digest() + second.digest(),
                Stream.concat(first.least().stream(), second.least().stream()).min(PeriodStatistics.Moment.ORDER),
                Stream.concat(first.greatest().stream(), second.greatest().stream())
                        .max(PeriodStatistics.Moment.ORDER));
    }
}
