package dev.galena.lifecycle;

import dev.galena.catalog.Segment;
import dev.galena.model.time.PeriodSet;
import dev.galena.segment.SegmentPlan;
import dev.galena.sql.GalenaException;
import java.util.List;

/**
 * All that one update of one cube will do, as a value.
 *
 * @param discarded segments built under other time settings
 * @param segments in the order in which to commit them
 * @param ignored frozen periods that were asked for, or whose source has changed
 * @param refusals what is due, but will not be done
 * @param why the word for work that the state of a period does not explain
 * @param leftOut periods with rows that it finds to be past the retention, and gives no segment
 */
record UpdatePlan(
        List<Segment> discarded,
        List<Segment> expired,
        List<SegmentPlan> segments,
        SealPlan seal,
        PeriodSet ignored,
        List<GalenaException> refusals,
        String why,
        PeriodSet leftOut) {

    static UpdatePlan of(List<SegmentPlan> segments, String why) {
        return of(segments, List.of(), why);
    }

    static UpdatePlan of(List<SegmentPlan> segments, List<GalenaException> refusals, String why) {
        return new UpdatePlan(
                List.of(), List.of(), segments, SealPlan.NONE, PeriodSet.EMPTY, refusals, why, PeriodSet.EMPTY);
    }

    static UpdatePlan refusing(GalenaException refusal) {
        return of(List.of(), List.of(refusal), "");
    }

    UpdatePlan withDiscarded(List<Segment> foreign) {
        return new UpdatePlan(foreign, expired, segments, seal, ignored, refusals, why, leftOut);
    }

    UpdatePlan withExpired(List<Segment> removed, PeriodSet notBuilt) {
        return new UpdatePlan(discarded, removed, segments, seal, ignored, refusals, why, notBuilt);
    }

    UpdatePlan withSeal(SealPlan newSeal) {
        return new UpdatePlan(discarded, expired, segments, newSeal, ignored, refusals, why, leftOut);
    }

    UpdatePlan withIgnored(PeriodSet frozen) {
        return new UpdatePlan(discarded, expired, segments, seal, frozen, refusals, why, leftOut);
    }
}
