package dev.galena.lifecycle;

import dev.galena.model.time.PeriodSet;

/**
 * What an update seals once its segments are committed.
 *
 * @param scope the ranges whose source may be deleted from then on, whether or not they have segments
 * @param added the ranges of segments that become sealed
 * @param toVerify the periods whose stored files must pass their checksums first
 */
record SealPlan(PeriodSet scope, PeriodSet added, PeriodSet toVerify) {
    static final SealPlan NONE = new SealPlan(PeriodSet.EMPTY, PeriodSet.EMPTY, PeriodSet.EMPTY);
}
