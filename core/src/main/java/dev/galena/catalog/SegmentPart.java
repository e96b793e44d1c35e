package dev.galena.catalog;

import dev.galena.model.time.PeriodSet;
import java.util.List;
import java.util.Optional;

/** The periods of a layer that a segment uses. The layer's other periods have been replaced or dropped. */
public record SegmentPart(Layer layer, PeriodSet periods) {
    /** Whether a reader must filter out some of the layer's rows. */
    public boolean hidesPeriods() {
        return !periods.equals(layer.periods());
    }

    /** What some parts hold of these periods. */
    public static List<SegmentPart> restrict(List<SegmentPart> parts, PeriodSet kept) {
        return parts.stream().flatMap(part -> part.restrictedTo(kept).stream()).toList();
    }

    public Optional<SegmentPart> restrictedTo(PeriodSet kept) {
        PeriodSet left = periods.intersect(kept);
        return left.isEmpty() ? Optional.empty() : Optional.of(new SegmentPart(layer, left));
    }
}
