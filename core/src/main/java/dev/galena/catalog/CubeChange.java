package dev.galena.catalog;

import dev.galena.measure.StoredColumn;
import dev.galena.model.time.PeriodSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A change from one state of a cube to the next. Every commit is one of these. Its files are on disk already.
 *
 * @param base the state that it was planned on, which must still be the current one
 */
public record CubeChange(
        CubeState base, List<Segment> removed, List<Segment> added, CubeSettings settings, List<Event> events) {
    /** The state after the change. Seals and dictionaries that no remaining segment uses are dropped. */
    CubeState resultingState(long version) {
        Set<String> removedIds = removed.stream().map(Segment::id).collect(Collectors.toSet());
        List<Segment> segments = Stream.concat(
                        base.segments().stream().filter(segment -> !removedIds.contains(segment.id())), added.stream())
                .sorted(Comparator.comparingInt(segment -> segment.range().from()))
                .toList();
        for (int i = 1; i < segments.size(); i++) {
            if (segments.get(i - 1).range().overlaps(segments.get(i).range())) {
                throw new IllegalStateException(
                        "Segments overlap at " + segments.get(i).range());
            }
        }
        Map<String, List<StoredFile>> dictionaries = new TreeMap<>(settings.dictionaries());
        dictionaries
                .keySet()
                .retainAll(segments.stream()
                        .flatMap(Segment::layers)
                        .flatMap(layer -> layer.columns().stream())
                        .map(StoredColumn::encoding)
                        .collect(Collectors.toSet()));
        PeriodSet ranges = new PeriodSet(segments.stream().map(Segment::range).toList());
        return new CubeState(
                base.cube(), version, segments, settings.withSealsWithin(ranges).withDictionaries(dictionaries));
    }
}
