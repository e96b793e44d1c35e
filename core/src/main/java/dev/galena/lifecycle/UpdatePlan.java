package dev.galena.lifecycle;

import dev.galena.catalog.Segment;
import dev.galena.model.time.PeriodSet;
import dev.galena.segment.SegmentPlan;
import dev.galena.sql.GalenaException;
import java.util.List;

/**
 * Everything that one update of one cube will do.
 *
 * @param discarded segments built under other time settings
 * @param steps the segments to write, in commit order
 * @param ignored frozen periods that were requested, or whose source has changed
 * @param refusals an error for each piece of work that is due, but will not be done
 * @param defaultReason the one-word reason to report for work that a period's condition does not explain
 * @param expiredUnbuilt periods that have source rows but are past the retention, and so get no segment
 */
record UpdatePlan(
        List<Segment> discarded,
        List<Segment> expired,
        List<SegmentPlan> steps,
        SealPlan seal,
        PeriodSet ignored,
        List<GalenaException> refusals,
        String defaultReason,
        PeriodSet expiredUnbuilt) {

    static UpdatePlan of(List<SegmentPlan> steps, String defaultReason) {
        return of(steps, List.of(), defaultReason);
    }

    static UpdatePlan of(List<SegmentPlan> steps, List<GalenaException> refusals, String defaultReason) {
        return new UpdatePlan(
                List.of(), List.of(), steps, SealPlan.NONE, PeriodSet.EMPTY, refusals, defaultReason, PeriodSet.EMPTY);
    }

    static UpdatePlan refusing(GalenaException refusal) {
        return of(List.of(), List.of(refusal), "");
    }

    UpdatePlan withDiscarded(List<Segment> onOtherAxis) {
        return new UpdatePlan(onOtherAxis, expired, steps, seal, ignored, refusals, defaultReason, expiredUnbuilt);
    }

    UpdatePlan withExpired(List<Segment> removed, PeriodSet notBuilt) {
        return new UpdatePlan(discarded, removed, steps, seal, ignored, refusals, defaultReason, notBuilt);
    }

    UpdatePlan withSeal(SealPlan newSeal) {
        return new UpdatePlan(discarded, expired, steps, newSeal, ignored, refusals, defaultReason, expiredUnbuilt);
    }

    UpdatePlan withIgnored(PeriodSet frozen) {
        return new UpdatePlan(discarded, expired, steps, seal, frozen, refusals, defaultReason, expiredUnbuilt);
    }
}
