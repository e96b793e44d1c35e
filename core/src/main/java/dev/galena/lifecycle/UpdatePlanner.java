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
    private final PeriodSet blocked;
    private final PeriodSet finished;
    private final SegmentPlanner segments;

    /**
     * Prepares to plan.
     *
     * @param joinedFiles the content hashes of the joined tables' files
     * @param blocked periods whose build has failed, and which are not to be tried again
     * @param finished periods that an earlier plan of the same update has built
     */
    UpdatePlanner(
            CubeStatus status,
            LayerCuboids layerCuboids,
            Instant now,
            Set<String> joinedFiles,
            PeriodSet blocked,
            PeriodSet finished) {
        this.status = status;
        this.layerCuboids = layerCuboids;
        this.now = now;
        this.joinedFiles = joinedFiles;
        this.blocked = blocked;
        this.finished = finished;
        timeline = status.cube().timeline();
        segments = new SegmentPlanner(status, blocked);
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

        // The seals of format 1 have no scope, and have not set their undated rows apart. They are made again.
        CubeSettings settings = status.state().settings();
        PeriodSet unscoped = settings.sealed().minus(settings.sealScope());
        PeriodSet open = PeriodSet.ALL.minus(expired).minus(blocked);
        SealCheck check = new SealCheck(
                status,
                status.olderThan(policy.sealAfter(), now).union(unscoped).minus(expired),
                open.intersect(options.deletable(timeline)));
        // The undated rows that went with those periods are judged again once they are sealed.
        PeriodSet freezing = check.freezing().minus(status.sealed()).isEmpty()
                ? PeriodSet.EMPTY
                : check.freezing().union(PeriodSet.UNDATED);
        PeriodSet vanished = status.vanished().intersect(open).minus(freezing);
        PeriodSet consented = vanished.intersect(options.deletable(timeline));
        PeriodSet due = status.needingBuild().intersect(open).union(consented);
        PeriodSet gaps = status.withCondition(Condition.UNBUILT)
                .minus(due)
                .minus(SegmentRanges.of(live))
                .union(expired);
        MergePolicy mergePolicy = options.merging() || live.isEmpty() ? byPolicy(gaps) : MergePolicy.none(timeline);
        List<SegmentPlan> steps = segments.plan(mergePolicy, live, due, this::hasOtherCuboids);

        // What keeps a period from being sealed by policy is reported as what it is: vanished, ignored or failed.
        UpdatePlan plan = UpdatePlan.of(
                        steps, refuseVanished(vanished.minus(consented).minus(pastRetention)), "policy")
                .withSeal(check.after(updatedBy(steps), coveredAfter(live, steps), false))
                .withExpired(
                        Objects.requireNonNull(expiring.get(true)), expired.intersect(status.where(period -> true)))
                // Deleting sealed source is expected, but a change that comes afterwards is news.
                .withIgnored(status.where(period -> period.change().other().isPresent())
                        .intersect(status.frozen())
                        .intersect(SegmentRanges.of(live)));
        return discardingForeign(plan, options);
    }

    /** Sets the undated rows of newly sealed files apart, so that they can outlive those files. */
    UpdatePlan undatedAfterSeal(UpdateOptions options) {
        PeriodSet vanished = status.vanished().intersect(PeriodSet.UNDATED);
        PeriodSet consented = vanished.intersect(options.deletable(timeline));
        PeriodSet due = status.needingBuild().intersect(PeriodSet.UNDATED).union(consented);
        return UpdatePlan.of(stepsWithoutMerging(due), refuseVanished(vanished.minus(consented)), SEALED);
    }

    private List<SegmentPlan> stepsWithoutMerging(PeriodSet due) {
        return segments.plan(MergePolicy.none(timeline), status.segments(), due, segment -> false);
    }

    private static PeriodSet updatedBy(List<SegmentPlan> steps) {
        return PeriodSet.unionOf(steps.stream().map(step -> step.fromSource().union(step.removed())));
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
                segments.plan(byPolicy(gaps), status.segments(), PeriodSet.EMPTY, segment -> false), "policy");
    }

    private MergePolicy byPolicy(PeriodSet gaps) {
        return new MergePolicy(timeline, status.cube().definition().policy().merge(), status.newest(now), gaps);
    }

    /** Builds these periods whether they are fresh or not. */
    UpdatePlan rebuild(PeriodSet periods, UpdateOptions options, String why) {
        PeriodSet open = periods.minus(status.frozen()).minus(blocked).minus(finished);
        PeriodSet held = status.vanished().intersect(open).minus(options.deletable(timeline));
        PeriodSet due = status.where(period -> true).intersect(open).minus(held);
        List<SegmentPlan> steps = stepsWithoutMerging(due);
        return discardingForeign(
                UpdatePlan.of(steps, refuseVanished(held), why)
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
        return discardingForeign(UpdatePlan.of(empty, REQUESTED), options);
    }

    /** Gives every segment today's cuboids, from those that it has. */
    UpdatePlan reshape() {
        return UpdatePlan.of(
                segments.plan(MergePolicy.none(timeline), status.segments(), PeriodSet.EMPTY, this::hasOtherCuboids),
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
                return UpdatePlan.of(List.of(), REQUESTED);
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
        // Empty periods at the edges join in, unless data has yet to reach them.
        int end = Math.max(whole.to(), Math.min(range.to(), status.newest(now).orElse(whole.to())));
        List<PeriodRange> merged = List.of(new PeriodRange(range.from(), end));
        return UpdatePlan.of(
                inside.size() == 1
                        ? List.of()
                        : List.of(new SegmentPlan(inside, merged, PeriodSet.EMPTY, PeriodSet.EMPTY)),
                REQUESTED);
    }

    /** Drops a range that cuts through a segment, so that the rest of it has to be written anew. */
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

    /** Builds what the periods before a bound lack, and seals those that are then whole. */
    UpdatePlan seal(int before) {
        if (!status.segmentsOnOtherAxis().isEmpty()) {
            return UpdatePlan.refusing(new GalenaException(
                    ErrorCode.CONFLICT,
                    status.cube().name() + " was built under other time settings, so nothing was sealed."
                            + " Keep its source, run `galena sync`, and seal again."));
        }
        // A bound in the future must not seal what arrives later, unchecked.
        PeriodSet known = status.where(period -> true).union(status.covered()).minus(PeriodSet.UNDATED);
        PeriodSet asked = known.isEmpty()
                ? known
                : PeriodSet.of(new PeriodRange(
                        Timeline.UNDATED + 1, Math.min(before, known.span().to())));
        if (status.cube().definition().policy().expireSealed()) {
            asked = asked.minus(status.expired(now));
        }
        SealCheck check = new SealCheck(status, asked);
        // A period that lacks what the model has gained counts too: once frozen, it would never get it.
        PeriodSet due = status.needingBuild()
                .intersect(asked.union(status.damaged())
                        .union(check.needsUndatedRows() ? PeriodSet.UNDATED : PeriodSet.EMPTY))
                .minus(blocked);
        List<SegmentPlan> steps = stepsWithoutMerging(due);
        SealPlan seal = check.after(updatedBy(steps), coveredAfter(status.segments(), steps), true);
        return UpdatePlan.of(steps, check.refusals(), REQUESTED).withSeal(seal);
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

    private List<GalenaException> refuseVanished(PeriodSet held) {
        if (held.isEmpty()) {
            return List.of();
        }
        String name = status.cube().name();
        PeriodSet dated = held.minus(PeriodSet.UNDATED);
        PeriodSet first = dated.isEmpty() ? held : dated;
        String seal = new SealCheck(status, dated).freezing().isEmpty()
                ? ""
                : " To keep it for good, run `galena seal " + name + " --before "
                        + timeline.label(dated.span().to()) + "`.";
        return List.of(new GalenaException(
                ErrorCode.SOURCE_VANISHED,
                "The source of " + timeline.format(held) + " has vanished ("
                        + status.period(first.span().from()).cause() + "). " + name
                        + " may hold the only copy, so it was kept. Restore the source, or run again with "
                        + ConfirmedRanges.option(timeline, held)
                        + " to remove it, or with --allow-deletes to remove all that has vanished by then." + seal));
    }

    /** Segments under old time settings can go only while all that they were built from is still there. */
    private UpdatePlan discardingForeign(UpdatePlan plan, UpdateOptions options) {
        List<Segment> unconfirmed = status.segmentsOnOtherAxis().stream()
                .filter(segment ->
                        !options.deletable(segment.axis().timeline()).containsAll(PeriodSet.of(segment.range())))
                .toList();
        Optional<String> lost =
                unconfirmed.isEmpty() ? Optional.empty() : RebuildCheck.find(unconfirmed, status, joinedFiles);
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
