package dev.galena.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.galena.model.TimeAxis;
import dev.galena.model.time.Grain;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * The immutable cuboids of a run of periods. A period in its range without an entry had no rows when it was built.
 *
 * @param parts the layers that hold its cuboids by period; no period is in two parts
 * @param appends the layers of rows that were added to the parts' periods later, oldest first. Each has the same columns
 *     and joins as the parts that hold its periods.
 * @param rollUp the cuboids of its parts over all periods at once, if it has several. It leaves out the appends.
 * @param periods an entry for each period that had rows, by number
 */
public record Segment(
        String id,
        Axis axis,
        PeriodRange range,
        List<SegmentPart> parts,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<SegmentPart> appends,
        Optional<Layer> rollUp,
        SortedMap<Integer, BuiltPeriod> periods) {

    /** The catalog leaves out {@code appends} if there are none. */
    public Segment {
        appends = Objects.requireNonNullElse(appends, List.of());
    }

    /** The time axis that gives the periods' numbers their meaning. */
    public record Axis(String definition, String zone, Grain grain) {
        public static Axis of(TimeAxis time) {
            return new Axis(
                    time.definition(),
                    time.timeline().zone().getId(),
                    time.timeline().grain());
        }

        public Timeline timeline() {
            return new Timeline(ZoneId.of(zone), grain);
        }
    }

    /** The periods that have an entry. */
    public PeriodSet builtPeriods() {
        return PeriodSet.unionOf(parts.stream().map(SegmentPart::periods));
    }

    /** The periods whose bitmaps hold the codes of the global dictionary with this id. */
    public PeriodSet periodsEncodedWith(String dictionary) {
        return PeriodSet.unionOf(parts.stream()
                .filter(part -> part.layer().columns().stream()
                        .anyMatch(column -> column.encoding().equals(dictionary)))
                .map(SegmentPart::periods));
    }

    /** The parts and then the appends. Together they hold each row once. */
    public List<SegmentPart> partsAndAppends() {
        return Stream.concat(parts.stream(), appends.stream()).toList();
    }

    public Stream<Layer> layers() {
        return Stream.concat(partsAndAppends().stream().map(SegmentPart::layer), rollUp.stream());
    }

    /** Whether other segments use one of its layers too. */
    public boolean sharesLayer() {
        return layers().anyMatch(layer -> !range.contains(layer.periods().span()));
    }

    public Stream<StoredFile> files() {
        return layers().flatMap(Layer::files);
    }

    public long sourceRows() {
        return periods.values().stream()
                .mapToLong(period -> period.facts().rows())
                .sum();
    }

    /** The size of its files. Those of a shared layer count in proportion to its share of their periods. */
    public long bytes() {
        return layers().mapToLong(
                        layer -> layer.files().mapToLong(StoredFile::bytes).sum()
                                * layer.periods().intersect(range).size()
                                / layer.periods().size())
                .sum();
    }
}
