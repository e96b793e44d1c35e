package dev.galena.snapshot;

import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.TableSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One scan of a fact table: the rows that some of its files have in some of its periods. */
record FactRead(PeriodSet periods, TableSplit files) {

    /**
     * The scans that together return each row of the selected periods once. There is at least one.
     *
     * @param appended the selected periods of which only the gained files are read
     */
    static List<FactRead> plan(NavigableMap<Integer, PeriodStatus> periods, PeriodSet selected, PeriodSet appended) {
        return combine(whole(periods, selected.minus(appended)), gained(periods, appended));
    }

    /** Like {@link #plan}, but the {@code appended} periods are read without the files that they have gained. */
    static List<FactRead> planAsBuilt(
            NavigableMap<Integer, PeriodStatus> periods, PeriodSet selected, PeriodSet appended) {
        List<FactRead> built = new ArrayList<>();
        for (int period : appended.periods()) {
            PeriodStatus status = Objects.requireNonNull(periods.get(period));
            Set<PeriodFingerprint.Slice> added = Set.copyOf(status.change().added());
            built.add(new FactRead(
                    PeriodSet.of(PeriodRange.of(period)),
                    TableSplit.of(status.source().orElseThrow().slices().stream()
                            .filter(slice -> !added.contains(slice))
                            .toList())));
        }
        return combine(whole(periods, selected.minus(appended)), built);
    }

    private static List<FactRead> combine(List<FactRead> some, List<FactRead> more) {
        List<FactRead> reads = Stream.concat(some.stream(), more.stream())
                .filter(read -> !read.periods().isEmpty())
                .toList();
        return reads.isEmpty() ? List.of(new FactRead(PeriodSet.EMPTY, TableSplit.ALL)) : reads;
    }

    FactRead restrictedTo(TableSplit split) {
        return new FactRead(periods, files.intersect(split));
    }

    /** The table knows only one undated period, so ours are told apart by their files. */
    private static List<FactRead> whole(NavigableMap<Integer, PeriodStatus> periods, PeriodSet selected) {
        List<PeriodFingerprint.Slice> wanted = new ArrayList<>();
        boolean others = false;
        for (Map.Entry<Integer, PeriodStatus> period :
                periods.headMap(Timeline.UNDATED, true).entrySet()) {
            Optional<PeriodFingerprint> rows = period.getValue().source();
            if (selected.contains(period.getKey())) {
                rows.ifPresent(listed -> wanted.addAll(listed.slices()));
            } else {
                others |= rows.isPresent();
            }
        }
        PeriodSet dated = selected.minus(PeriodSet.UNDATED);
        PeriodSet noTime = dated.equals(selected) ? PeriodSet.EMPTY : PeriodSet.of(PeriodRange.of(Timeline.UNDATED));
        return others
                ? List.of(new FactRead(noTime, TableSplit.of(wanted)), new FactRead(dated, TableSplit.ALL))
                : List.of(new FactRead(dated.union(noTime), TableSplit.ALL));
    }

    /**
     * The reads of the files that some periods have gained. They share one read, except for a period that has built
     * rows in a file which another has gained.
     */
    private static List<FactRead> gained(NavigableMap<Integer, PeriodStatus> periods, PeriodSet appended) {
        TableSplit gained = TableSplit.of(appended.periods().stream()
                .flatMap(period -> Objects.requireNonNull(periods.get(period)).change().added().stream())
                .toList());
        List<FactRead> reads = new ArrayList<>();
        List<Integer> sharing = new ArrayList<>();
        for (int period : appended.periods()) {
            List<PeriodFingerprint.Slice> added =
                    Objects.requireNonNull(periods.get(period)).change().added();
            long reached = Objects.requireNonNull(periods.get(period)).source().orElseThrow().slices().stream()
                    .filter(slice -> gained.includes(slice.location()))
                    .count();
            // The undated rows of a gained file may also be stored in a lower undated period.
            if (reached == added.size() && !Timeline.isUndated(period)) {
                sharing.add(period);
            } else {
                reads.add(new FactRead(PeriodSet.of(PeriodRange.of(period)), TableSplit.of(added)));
            }
        }
        reads.add(new FactRead(PeriodSet.of(sharing), gained));
        return reads;
    }
}
