package dev.galena.lifecycle;

import dev.galena.catalog.CubeSettings;
import dev.galena.catalog.Segment;
import dev.galena.cuboid.LayerCuboids;
import dev.galena.model.CubeDefinition;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.segment.SegmentPlan;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus.Condition;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns a cube's status and a request into a {@link UpdatePlan}. It does no I/O. */
final class UpdatePlanner {
    static final String REQUESTED = "requested";
    static final String SEALED = "sealed";

    private final CubeStatus status;
    private final LayerCuboids layerCuboids;
    private final Timeline timeline;
    private final Instant now;
    private final Set<String> joinedFiles;
    private final PeriodSet failed;
    private final PeriodSet finished;
    private final SegmentPlanner segmentPlanner;

    /**
     * Creates a planner for one status of a cube.
     *
     * @param joinedFiles the content hashes of the joined tables' files
     * @param failed periods whose build has failed, and which must not be tried again
     * @param finished periods that an earlier plan of the same update has built
     */
    UpdatePlanner(
            CubeStatus status,
            LayerCuboids layerCuboids,
            Instant now,
            Set<String> joinedFiles,
            PeriodSet failed,
            PeriodSet finished) {
        this.status = status;
        this.layerCuboids = layerCuboids;
        this.now = now;
        this.joinedFiles = joinedFiles;
        this.failed = failed;
        this.finished = finished;
        timeline = status.cube().timeline();
        segmentPlanner = new SegmentPlanner(status, failed, status.appended());
    }

    CubeStatus status() {
        return status;
    }

    UpdatePlan sync(UpdateOptions options) {
        CubeDefinition.Policy policy = status.cube().definition().policy();
        PeriodSet exempt = status.exemptFromRetention(now);
        PeriodSet pastRetention = status.olderThan(policy.retention(), now).minus(exempt);
        Map<Boolean, List<Segment>> expiring = status.segments().stream()
                .collect(
                        Collectors.partitioningBy(segment -> pastRetention.containsAll(PeriodSet.of(segment.range()))));
        List<Segment> live = Objects.requireNonNull(expiring.get(false));
        PeriodSet expired =
                pastRetention.union(status.expiredEarlier().minus(exempt)).minus(SegmentRanges.of(live));

        // Seals written in storage format 1 have no scope, and their undated rows are not stored separately. Those
        // periods are sealed again.
        CubeSettings settings = status.state().settings();
        PeriodSet unscoped = settings.sealed().minus(settings.sealScope());
        PeriodSet eligible = PeriodSet.ALL.minus(expired).minus(failed);
        SealPlanner sealPlanner = new SealPlanner(
                status,
                status.olderThan(policy.sealAfter(), now).union(unscoped).minus(expired),
                eligible.intersect(options.deletable(timeline)));
        // Undated rows that vanished with periods about to be frozen are left for the plan that follows the seal.
        PeriodSet freezing =
                sealPlanner.periodsToFreeze().minus(status.sealed()).isEmpty()
                        ? PeriodSet.EMPTY
                        : sealPlanner.periodsToFreeze().union(PeriodSet.UNDATED);
        PeriodSet vanished = status.vanished().intersect(eligible).minus(freezing);
        PeriodSet confirmed = vanished.intersect(options.deletable(timeline));
        PeriodSet due = status.needingBuild().intersect(eligible).union(confirmed);
        PeriodSet gaps = status.withCondition(Condition.UNBUILT)
                .minus(due)
                .minus(SegmentRanges.of(live))
                .union(expired);
        MergePolicy mergePolicy = options.merging() || live.isEmpty() ? mergePolicy(gaps) : MergePolicy.none(timeline);
        List<SegmentPlan> steps = segmentPlanner.plan(mergePolicy, live, due, this::hasOtherCuboids);

        // The seal's own refusals are not reported. Their causes already are, as vanished, ignored or failed periods.
        UpdatePlan plan = UpdatePlan.of(
                        steps, refuseVanished(vanished.minus(confirmed).minus(pastRetention)), "policy")
                .withSeal(sealPlanner.plan(steps, coveredAfter(live, steps), false))
                .withExpired(
                        Objects.requireNonNull(expiring.get(true)), expired.intersect(status.where(period -> true)))
                // Deleting a sealed period's source is expected, so only its other changes are reported.
                .withIgnored(status.where(period -> period.change().other().isPresent())
                        .intersect(status.frozen())
                        .intersect(SegmentRanges.of(live)));
        return discardingOtherAxis(plan, options);
    }

    /** Stores the undated rows of newly sealed files separately, so that they survive the deletion of those files. */
    UpdatePlan undatedAfterSeal(UpdateOptions options) {
        PeriodSet vanished = status.vanished().intersect(PeriodSet.UNDATED);
        PeriodSet confirmed = vanished.intersect(options.deletable(timeline));
        PeriodSet due = status.needingBuild().intersect(PeriodSet.UNDATED).union(confirmed);
        return UpdatePlan.of(stepsWithoutMerging(due), refuseVanished(vanished.minus(confirmed)), SEALED);
    }

    private List<SegmentPlan> stepsWithoutMerging(PeriodSet due) {
        return segmentPlanner.plan(MergePolicy.none(timeline), status.segments(), due, segment -> false);
    }

    private static PeriodSet coveredAfter(List<Segment> live, List<SegmentPlan> steps) {
        return SegmentRanges.of(live)
                .minus(SegmentRanges.of(
                        steps.stream().flatMap(step -> step.replaced().stream()).toList()))
                .union(PeriodSet.unionOf(
                        steps.stream().filter(UpdatePlanner::leavesSegment).map(step -> new PeriodSet(step.ranges()))));
    }

    /** The merges that the policy calls for, and nothing else. */
    UpdatePlan mergeDue() {
        PeriodSet gaps = status.withCondition(Condition.UNBUILT)
                .union(status.expired(now))
                .minus(SegmentRanges.of(status.segments()));
        return UpdatePlan.of(
                segmentPlanner.plan(mergePolicy(gaps), status.segments(), PeriodSet.EMPTY, segment -> false), "policy");
    }

    private MergePolicy mergePolicy(PeriodSet gaps) {
        return new MergePolicy(timeline, status.cube().definition().policy().merge(), status.newest(now), gaps);
    }

    /** Builds these periods from all their files, whether they are fresh or not. */
    UpdatePlan rebuild(PeriodSet periods, UpdateOptions options, String why) {
        PeriodSet eligible = periods.minus(status.frozen()).minus(failed).minus(finished);
        PeriodSet unconfirmed = status.vanished().intersect(eligible).minus(options.deletable(timeline));
        PeriodSet due = status.where(period -> true).intersect(eligible).minus(unconfirmed);
        List<SegmentPlan> steps = new SegmentPlanner(status, failed, PeriodSet.EMPTY)
                .plan(MergePolicy.none(timeline), status.segments(), due, segment -> false);
        return discardingOtherAxis(
                UpdatePlan.of(steps, refuseVanished(unconfirmed), why)
                        .withIgnored(status.frozen().intersect(periods)),
                options);
    }

    UpdatePlan build(PeriodRange range, UpdateOptions options) {
        if (!status.periods().subMap(range.from(), range.to()).isEmpty()) {
            return rebuild(PeriodSet.of(range), options, REQUESTED);
        }
        if (!options.allowEmpty()) {
            PeriodSet dated =
                    status.where(period -> period.source().isPresent()).minus(PeriodSet.UNDATED);
            throw new GalenaException(
                    ErrorCode.SOURCE_MISSING,
                    status.cube().star().factTable() + " has no rows in " + timeline.format(range)
                            + (dated.isEmpty() ? "" : "; its rows lie in " + timeline.format(dated.span()))
                            + ". Check the range, or pass --allow-empty.");
        }
        List<SegmentPlan> empty = PeriodSet.of(range).minus(status.covered()).ranges().stream()
                .map(gap -> new SegmentPlan(List.of(), List.of(gap), PeriodSet.EMPTY, PeriodSet.EMPTY))
                .toList();
        return discardingOtherAxis(UpdatePlan.of(empty, REQUESTED), options);
    }

    /** Gives every segment the currently chosen cuboids, derived from those that it has. */
    UpdatePlan reshape() {
        return UpdatePlan.of(
                segmentPlanner.plan(
                        MergePolicy.none(timeline), status.segments(), PeriodSet.EMPTY, this::hasOtherCuboids),
                REQUESTED);
    }

    UpdatePlan merge(PeriodRange range) {
        List<Segment> inside = SegmentRanges.overlapping(status.segments(), range);
        if (inside.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.SOURCE_MISSING,
                    status.cube().name() + " has no segments in " + timeline.format(range)
                            + ". Build the range first.");
        }
        PeriodRange whole = SegmentRanges.of(inside).span();
        if (!range.contains(whole)) {
            if (inside.size() == 1 && whole.contains(range)) {
                return packAppends(inside.get(0));
            }
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    timeline.format(range) + " cuts through a segment. Merge " + timeline.format(range.span(whole))
                            + " instead.");
        }
        PeriodSet gaps =
                status.withCondition(Condition.UNBUILT).intersect(range).minus(status.covered());
        if (!gaps.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.CONFLICT,
                    "Cannot merge " + timeline.format(range) + ": " + timeline.format(gaps)
                            + " has source rows, but is not built. Build it first.");
        }
        // The merged segment also covers empty periods at the ends of the range, but none from the newest period with
        // data onward.
        int end = Math.max(whole.to(), Math.min(range.to(), status.newest(now).orElse(whole.to())));
        List<PeriodRange> merged = List.of(new PeriodRange(range.from(), end));
        return inside.size() == 1
                ? packAppends(inside.get(0))
                : UpdatePlan.of(List.of(new SegmentPlan(inside, merged, PeriodSet.EMPTY, PeriodSet.EMPTY)), REQUESTED);
    }

    private static UpdatePlan packAppends(Segment segment) {
        SegmentPlan pack =
                new SegmentPlan(List.of(segment), List.of(segment.range()), PeriodSet.EMPTY, PeriodSet.EMPTY);
        return UpdatePlan.of(segment.appends().isEmpty() ? List.of() : List.of(pack), Condition.APPENDED.word());
    }

    /** Drops a range that cuts through a segment, and rewrites the rest of that segment. */
    UpdatePlan drop(PeriodRange range) {
        if (!status.segmentsOnOtherAxis().isEmpty()) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The segments of " + status.cube().name()
                            + " were built under other time settings, so they can only be dropped whole.");
        }
        List<Segment> touched = SegmentRanges.overlapping(status.segments(), range);
        List<PeriodRange> left =
                SegmentRanges.of(touched).minus(PeriodSet.of(range)).ranges();
        return UpdatePlan.of(List.of(new SegmentPlan(touched, left, PeriodSet.EMPTY, PeriodSet.EMPTY)), REQUESTED);
    }

    /** Brings the periods before a bound up to date, and seals those that are then complete. */
    UpdatePlan seal(int before) {
        if (!status.segmentsOnOtherAxis().isEmpty()) {
            return UpdatePlan.refusing(new GalenaException(
                    ErrorCode.CONFLICT,
                    status.cube().name() + " was built under other time settings, so nothing was sealed."
                            + " Keep its source, run `galena sync`, and seal again."));
        }
        // The bound is capped at the known data, so that rows which arrive later are not sealed without a check.
        PeriodSet known = status.where(period -> true).union(status.covered()).minus(PeriodSet.UNDATED);
        PeriodSet requested = known.isEmpty()
                ? known
                : PeriodSet.of(new PeriodRange(
                        Timeline.UNDATED + 1, Math.min(before, known.span().to())));
        if (status.cube().definition().policy().expireSealed()) {
            requested = requested.minus(status.expired(now));
        }
        SealPlanner sealPlanner = new SealPlanner(status, requested);
        // Periods that lack a newly added dimension or measure are built too, since a frozen period could never get it.
        PeriodSet due = status.needingBuild()
                .intersect(requested
                        .union(status.damaged())
                        .union(sealPlanner.needsUndatedRows() ? PeriodSet.UNDATED : PeriodSet.EMPTY))
                .minus(failed);
        List<SegmentPlan> steps = stepsWithoutMerging(due);
        SealPlan seal = sealPlanner.plan(steps, coveredAfter(status.segments(), steps), true);
        return UpdatePlan.of(steps, sealPlanner.refusals(), REQUESTED).withSeal(seal);
    }

    private boolean hasOtherCuboids(Segment segment) {
        return segment.parts().stream()
                .anyMatch(part -> layerCuboids.isRewritable(part, status.irreplaceable())
                        && !layerCuboids.hasCurrentCuboids(part.layer()));
    }

    private static boolean leavesSegment(SegmentPlan plan) {
        return !plan.fromSource().isEmpty()
                || plan.replaced().stream().anyMatch(segment -> !plan.removed().containsAll(segment.builtPeriods()));
    }

    private List<GalenaException> refuseVanished(PeriodSet unconfirmed) {
        if (unconfirmed.isEmpty()) {
            return List.of();
        }
        String name = status.cube().name();
        PeriodSet dated = unconfirmed.minus(PeriodSet.UNDATED);
        PeriodSet first = dated.isEmpty() ? unconfirmed : dated;
        String seal = new SealPlanner(status, dated).periodsToFreeze().isEmpty()
                ? ""
                : " To keep it for good, run `galena seal " + name + " --before "
                        + timeline.label(dated.span().to()) + "`.";
        return List.of(new GalenaException(
                ErrorCode.SOURCE_VANISHED,
                "The source of " + timeline.format(unconfirmed) + " has vanished ("
                        + status.period(first.span().from()).cause() + "). " + name
                        + " may hold the only copy, so it was kept. Restore the source, or run again with "
                        + ConfirmedRanges.asCommandOption(timeline, unconfirmed)
                        + " to remove it, or with --allow-deletes to remove all that has vanished by then." + seal));
    }

    /**
     * Adds the removal of segments that were built under other time settings. If an input of theirs is lost, the whole
     * plan is refused, unless the user has confirmed the removal.
     */
    private UpdatePlan discardingOtherAxis(UpdatePlan plan, UpdateOptions options) {
        List<Segment> unconfirmed = status.segmentsOnOtherAxis().stream()
                .filter(segment ->
                        !options.deletable(segment.axis().timeline()).containsAll(PeriodSet.of(segment.range())))
                .toList();
        Optional<String> lost = unconfirmed.isEmpty()
                ? Optional.empty()
                : LostInputCheck.describeLoss(unconfirmed, status, joinedFiles);
        return lost.map(
                        loss -> UpdatePlan.refusing(
                                new GalenaException(
                                        ErrorCode.SOURCE_VANISHED,
                                        "The time settings of " + status.cube().name()
                                                + " have changed, so it must be built anew, but " + loss
                                                + ", and the cube may hold the only copy. Run again with --allow-deletes, or restore the settings and `galena seal` it.")))
                .orElseGet(() -> plan.withDiscarded(status.segmentsOnOtherAxis()));
    }
}
