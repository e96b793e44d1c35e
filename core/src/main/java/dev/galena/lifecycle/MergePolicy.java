package dev.galena.lifecycle;

import dev.galena.catalog.Segment;
import dev.galena.model.time.MergeWindow;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Decides which segments and new periods belong in one segment. A window is a calendar span to merge, such as a week.
 *
 * @param windows finest first
 * @param newest the newest period with data; only windows that end before it are merged
 * @param gaps periods that no merged segment may span
 */
record MergePolicy(Timeline timeline, List<MergeWindow> windows, Optional<Integer> newest, PeriodSet gaps) {
    /** The range of one planned segment, and the existing segments in it. */
    record Group(PeriodRange range, List<Segment> segments) {}

    static MergePolicy none(Timeline timeline) {
        return new MergePolicy(timeline, List.of(), Optional.empty(), PeriodSet.EMPTY);
    }

    MergePolicy avoiding(PeriodSet periods) {
        return new MergePolicy(timeline, windows, newest, gaps.union(periods));
    }

    List<Group> group(List<Segment> segments, PeriodSet newPeriods) {
        NavigableMap<Integer, Group> items = new TreeMap<>();
        segments.forEach(segment -> items.put(segment.range().from(), new Group(segment.range(), List.of(segment))));
        newPeriods.periods().forEach(period -> items.put(period, new Group(PeriodRange.of(period), List.of())));

        // No group spans a gap, a segment that was merged by hand across a window's boundary, or the time before the
        // first data.
        List<PeriodRange> barriers = new ArrayList<>(gaps.ranges());
        items.values().stream()
                .map(Group::range)
                .filter(range -> windowOf(range).isEmpty())
                .forEach(barriers::add);
        Optional.ofNullable(items.higherKey(Timeline.UNDATED))
                .ifPresent(first -> barriers.add(new PeriodRange(Timeline.UNDATED, first)));
        PeriodSet free = PeriodSet.ALL.minus(new PeriodSet(barriers));

        Map<PeriodRange, List<Segment>> groups = new LinkedHashMap<>();
        for (Group item : items.values()) {
            PeriodRange range = windowOf(item.range())
                    .flatMap(window -> free.intersect(window).ranges().stream()
                            .filter(piece -> piece.contains(item.range()))
                            .findFirst())
                    .orElse(item.range());
            groups.computeIfAbsent(range, key -> new ArrayList<>()).addAll(item.segments());
        }
        return groups.entrySet().stream()
                .map(group -> new Group(group.getKey(), List.copyOf(group.getValue())))
                .toList();
    }

    /** The coarsest window that contains a range and ends before the newest period. */
    private Optional<PeriodRange> windowOf(PeriodRange range) {
        if (Timeline.isUndated(range.from()) || newest.isEmpty()) {
            return Optional.empty();
        }
        return windows.stream()
                .map(window -> timeline.window(window, range.from()))
                .filter(window -> window.contains(range) && window.to() <= newest.get())
                .reduce((finer, coarser) -> coarser);
    }
}
