package dev.galena.lifecycle;

import dev.galena.catalog.Catalog;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.Segment;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.SealedFactTableCheck;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.List;
import java.util.function.Function;

/** The commands that change cubes. Bounds are ISO text, read on the cube's own timeline. */
public final class UpdateService {
    private final Workspace workspace;

    public UpdateService(Workspace workspace) {
        this.workspace = workspace;
    }

    public UpdateReport sync(List<CubeDefinition> cubes, UpdateOptions options) {
        return cubes.stream()
                .map(cube -> sync(cube, cubes.size() > 1, options))
                .reduce(UpdateReport.NOTHING, UpdateReport::followedBy)
                .followedBy(new UpdateReport(
                        List.of(),
                        strandedSeals(workspace.model(), workspace.catalog().contents()),
                        0));
    }

    private UpdateReport sync(CubeDefinition cube, boolean amongOthers, UpdateOptions options) {
        try {
            return sealing(cube, options, planner -> planner.sync(options));
        } catch (GalenaException fault) {
            // One cube's fault in the model must not hold up the others.
            if (!amongOthers || fault.code() != ErrorCode.INVALID_MODEL) {
                throw fault;
            }
            return new UpdateReport(List.of(), List.of(UpdateReport.Failure.of(cube.name(), fault)), 0);
        }
    }

    static List<UpdateReport.Failure> strandedSeals(Model model, Catalog.Contents catalog) {
        return SealedFactTableCheck.orphanedCubes(model, catalog).stream()
                .map(cube -> UpdateReport.Failure.of(cube.cube(), SealedFactTableCheck.orphanedCubeError(cube)))
                .toList();
    }

    public UpdateReport build(CubeDefinition cube, String from, String to, UpdateOptions options) {
        PeriodRange range = timeline(cube).parseRange(from, to);
        return plan(cube, options, planner -> planner.build(range, options));
    }

    public UpdateReport merge(CubeDefinition cube, String from, String to, UpdateOptions options) {
        PeriodRange range = timeline(cube).parseRange(from, to);
        return plan(cube, options, planner -> planner.merge(range));
    }

    public UpdateReport mergeDue(CubeDefinition cube, UpdateOptions options) {
        return plan(cube, options, UpdatePlanner::mergeDue);
    }

    public UpdateReport seal(CubeDefinition cube, String before, UpdateOptions options) {
        int end = timeline(cube).parseBound(before);
        // A seal removes nothing, whatever the options allow.
        return sealing(cube, options.withAllowDeletes(false).withConfirmed(List.of()), planner -> planner.seal(end));
    }

    /** Needs only the catalog, so that it works when the model no longer fits the segments. */
    public UpdateReport unseal(String cube, String from, String to, UpdateOptions options) {
        return UpdateRun.run(workspace, storedName(cube), options, update -> {
            CubeState state = update.state();
            Timeline timeline = storedTimeline(cube, state);
            PeriodSet asked = PeriodSet.of(timeline.parseRange(from, to));
            PeriodSet opened = state.settings().sealed().intersect(asked);
            if (!opened.isEmpty() || state.settings().sealScope().overlaps(asked)) {
                update.commitSettings(
                        state,
                        state.settings().withoutSeal(asked),
                        UpdateReporter.entries(Action.UNSEALED, timeline, opened, UpdatePlanner.REQUESTED));
            }
        });
    }

    public UpdateReport drop(String cube, String from, String to, UpdateOptions options) {
        return drop(cube, timeline -> timeline.parseRange(from, to), options);
    }

    public UpdateReport dropAll(String cube, UpdateOptions options) {
        return drop(cube, timeline -> PeriodSet.ALL.span(), options);
    }

    private UpdateReport drop(String cube, Function<Timeline, PeriodRange> bounds, UpdateOptions options) {
        return UpdateRun.run(workspace, storedName(cube), options, update -> {
            CubeState state = update.state();
            Timeline timeline = storedTimeline(cube, state);
            PeriodRange range = bounds.apply(timeline);
            DropGuard.require(workspace, cube, state, timeline, range, options);
            List<Segment> touched = SegmentRanges.overlapping(state.segments(), range);
            if (!touched.stream().allMatch(segment -> range.contains(segment.range()))) {
                update.carryOut(workspace.model().requireCube(cube), planner -> planner.drop(range));
            } else if (!touched.isEmpty()) {
                update.remove(state, touched, Action.DROPPED, UpdatePlanner.REQUESTED);
            }
        });
    }

    /** For the plans that may seal, which mend what is damaged first. */
    private UpdateReport sealing(
            CubeDefinition cube, UpdateOptions options, Function<UpdatePlanner, UpdatePlan> request) {
        return UpdateRun.run(
                workspace,
                cube.name(),
                options,
                update -> DamageRepair.around(
                        workspace, update, cube, options, () -> update.carryOutAndSeal(cube, request)));
    }

    private UpdateReport plan(CubeDefinition cube, UpdateOptions options, Function<UpdatePlanner, UpdatePlan> request) {
        return UpdateRun.run(workspace, cube.name(), options, update -> update.carryOut(cube, request));
    }

    /** The name of a cube of the model, or of one that has left the model and still has segments. */
    private String storedName(String cube) {
        boolean leftBehind = workspace.model().cube(cube).isEmpty()
                && !workspace.catalog().contents().cube(cube).segments().isEmpty();
        return leftBehind ? cube : workspace.model().requireCube(cube).name();
    }

    private Timeline storedTimeline(String cube, CubeState state) {
        return state.segments().isEmpty()
                ? timeline(workspace.model().requireCube(cube))
                : state.segments().get(0).axis().timeline();
    }

    private Timeline timeline(CubeDefinition cube) {
        return new Timeline(workspace.model().zone(), cube.time().grain());
    }
}
