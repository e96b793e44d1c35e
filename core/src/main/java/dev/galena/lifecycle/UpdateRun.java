package dev.galena.lifecycle;

import dev.galena.catalog.CubeChange;
import dev.galena.catalog.CubeSettings;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.CuboidChoice;
import dev.galena.catalog.ExpiredPeriods;
import dev.galena.catalog.GarbageCollector;
import dev.galena.catalog.Segment;
import dev.galena.catalog.WarehouseLocks;
import dev.galena.cuboid.CuboidPlanner;
import dev.galena.cuboid.LayerCuboids;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.model.CubeDefinition;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.segment.BuildContext;
import dev.galena.segment.Progress;
import dev.galena.segment.SegmentPlan;
import dev.galena.segment.SegmentWriter;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodFailure;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** One writer's turn at one cube: it plans, writes and commits a segment at a time, and then cleans up. */
final class UpdateRun {
    private static final int RETRIES = 3;
    private final Workspace workspace;
    private final String cube;
    private final UpdateOptions options;
    private final UpdateReporter updateReporter;
    private PeriodSet blocked = PeriodSet.EMPTY;
    private PeriodSet built = PeriodSet.EMPTY;
    private PeriodSet checked = PeriodSet.EMPTY;
    private boolean movesRecorded;
    private boolean sealedWithUndatedRows;
    private int done;
    private int total;

    private UpdateRun(Workspace workspace, String cube, UpdateOptions options) {
        this.workspace = workspace;
        this.cube = cube;
        this.options = options;
        updateReporter = new UpdateReporter(cube, workspace.clock());
    }

    /** Waits for the cube's lock, unless it is a dry run, and does the work under it. */
    static UpdateReport run(Workspace workspace, String cube, UpdateOptions options, Consumer<UpdateRun> work) {
        UpdateRun update = new UpdateRun(workspace, cube, options);
        return workspace.attending(
                options.cancellation(), note -> update.report(Progress.Phase.SPARK, note), () -> update.run(work));
    }

    private UpdateReport run(Consumer<UpdateRun> work) {
        if (options.dryRun()) {
            attempt(() -> work.accept(this));
            return updateReporter.report();
        }
        WarehouseLocks.Held lock = workspace
                .warehouse()
                .locks()
                .acquire("cube " + Sql.fold(cube), () -> report(Progress.Phase.WAITING, ""));
        try (lock) {
            attempt(() -> writeAndCleanUp(work));
        }
        return updateReporter.report();
    }

    /**
     * Does the work, and then deletes the folders that no reader can need. The work does not start unless the catalog
     * accounts for all the cube's files.
     */
    private void writeAndCleanUp(Consumer<UpdateRun> work) {
        GarbageCollector collector = new GarbageCollector(workspace.warehouse(), workspace.catalog(), cube);
        collector.begin();
        try {
            attempt(() -> work.accept(this));
        } catch (GalenaException fault) {
            try {
                collector.abandon();
            } catch (GalenaException second) {
                fault.addSuppressed(second);
            }
            throw fault;
        }
        collector.finish(folder -> report(Progress.Phase.CLEANING, folder));
    }

    /** What was committed before a failure is still reported. Wrong requests are thrown, since nothing was done. */
    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (GalenaException fault) {
            if (fault.code().isUsage() || fault.code() == ErrorCode.CANCELLED) {
                throw fault;
            }
            updateReporter.fail(fault);
        }
    }

    /** Plans and acts; and again, without them, when some periods fail or their files move. */
    void carryOut(CubeDefinition definition, Function<UpdatePlanner, UpdatePlan> request) {
        carryOut(
                definition,
                request,
                (snapshot, status) -> new CuboidPlanner(snapshot, status, options.cancellation()).choose());
    }

    void carryOut(
            CubeDefinition definition,
            Function<UpdatePlanner, UpdatePlan> request,
            BiFunction<Snapshot, CubeStatus, CuboidChoice> chooser) {
        int retries = RETRIES;
        while (true) {
            try {
                SourceReadRetry.retrying(again -> {
                    Optional<UpdatePlan> plan = Optional.empty();
                    while (plan.isEmpty()) {
                        plan = carryOutOnce(definition, request, chooser);
                    }
                    return plan;
                });
                return;
            } catch (PeriodFailure failure) {
                if (failure.fault().code() != ErrorCode.SOURCE_CHANGING || --retries < 0) {
                    blocked = blocked.union(failure.periods());
                    updateReporter.fail(failure);
                }
            }
        }
    }

    /** Carries out a plan that may seal, and then sets apart the undated rows of the files that it has sealed. */
    void carryOutAndSeal(CubeDefinition definition, Function<UpdatePlanner, UpdatePlan> request) {
        carryOut(definition, request);
        if (sealedWithUndatedRows) {
            sealedWithUndatedRows = false;
            // One report of vanished data is enough, and a dry run gives only the first.
            boolean reported = updateReporter.hasFailed(ErrorCode.SOURCE_VANISHED);
            carryOut(definition, planner -> {
                UpdatePlan plan = planner.undatedAfterSeal(options);
                return reported ? UpdatePlan.of(plan.segments(), plan.why()) : plan;
            });
        }
    }

    /** Absent if it has only learnt something that the catalog must have first, and so must plan again. */
    private Optional<UpdatePlan> carryOutOnce(
            CubeDefinition definition,
            Function<UpdatePlanner, UpdatePlan> request,
            BiFunction<Snapshot, CubeStatus, CuboidChoice> chooser) {
        report(Progress.Phase.CHECKING, "");
        try (Snapshot snapshot = workspace.snapshot(Duration.ZERO)) {
            CubeStatus status = snapshot.status(definition);
            if (!options.dryRun() && !movesRecorded && recordMoves(status)) {
                return Optional.empty();
            }
            Optional<CuboidChoice> choice = Optional.of(chooser.apply(snapshot, status));
            LayerCuboids layerCuboids =
                    new LayerCuboids(status.layout(), CuboidPlanner.cuboids(status.layout(), choice));
            Set<String> files = RebuildCheck.joinedFileHashes(snapshot, status);
            PeriodSet finished = built.intersect(status.withCondition(PeriodStatus.Condition.FRESH));
            UpdatePlan plan = request.apply(
                    new UpdatePlanner(status, layerCuboids, workspace.clock().instant(), files, blocked, finished));
            PeriodSet unchecked = plan.seal().checked().minus(checked);
            checked = checked.union(unchecked);
            if (workspace.checksumVerifier().verify(status.state(), unchecked, options.cancellation())) {
                return Optional.empty();
            }
            execute(
                    plan,
                    status,
                    new BuildContext(snapshot, status, layerCuboids, options.cancellation(), this::report),
                    choice);
            return Optional.of(plan);
        }
    }

    /** A file that was renamed or compacted must be known by its new name, or its later loss would be misjudged. */
    private boolean recordMoves(CubeStatus status) {
        movesRecorded = true;
        List<Segment> removed = new ArrayList<>();
        List<Segment> added = new ArrayList<>();
        for (Segment segment : status.segments()) {
            status.withCurrentFiles(segment).ifPresent(moved -> {
                removed.add(segment);
                added.add(moved);
            });
        }
        if (!added.isEmpty()) {
            commit(status.state(), removed, added, status.state().settings(), List.of());
        }
        return !added.isEmpty();
    }

    private void execute(UpdatePlan plan, CubeStatus status, BuildContext buildContext, Optional<CuboidChoice> choice) {
        Timeline timeline = status.cube().timeline();
        CubeState state = status.state();
        Optional<ExpiredPeriods> expiry = ExpiredPeriods.of(
                status.cube(), status.expiredEarlier().minus(status.covered()).union(plan.leftOut()));
        if (!plan.expired().isEmpty()) {
            state = remove(state, state.settings().withExpiry(expiry), plan.expired(), Action.EXPIRED, "retention");
        }
        total = done + plan.segments().size();
        SegmentWriter writer = new SegmentWriter(buildContext, plan.segments());
        // These go with the first new segment, so that a build that fails has cost nothing.
        List<Segment> discarded = plan.discarded();
        for (SegmentPlan step : plan.segments()) {
            List<Segment> added = options.dryRun() ? List.of() : writer.write(step);
            List<UpdateReporter.Entry> entries =
                    new ArrayList<>(UpdateReporter.entries(Action.REMOVED, discarded, "model"));
            entries.addAll(UpdateReporter.entries(step, status, plan.why()));
            CubeSettings settings = state.settings()
                    .withoutSeal(SegmentRanges.droppedBy(step))
                    .withDictionaries(writer.dictionaries())
                    .withChoice(choice)
                    .withExpiry(expiry);
            state = commit(
                    state,
                    Stream.concat(discarded.stream(), step.replaced().stream()).toList(),
                    added,
                    settings,
                    entries);
            discarded = List.of();
            built = built.union(step.fromSource());
            updateReporter.addRowsRead(
                    entries,
                    step.fromSource().periods().stream()
                            .mapToLong(period ->
                                    status.period(period).source().orElseThrow().rows())
                            .sum());
            done++;
            report(Progress.Phase.COMMITTED, timeline.format(new PeriodSet(step.ranges())));
        }
        if (!discarded.isEmpty()) {
            state = remove(state, discarded, Action.REMOVED, "model");
        }
        if (!state.segments().isEmpty() && !state.settings().choice().equals(choice)) {
            // No segment had to change for it, but it must not be measured again.
            state = commitSettings(state, state.settings().withChoice(choice), List.of());
        }
        if (!state.settings().expiry().equals(expiry)) {
            state = commitSettings(state, state.settings().withExpiry(expiry), List.of());
        }
        if (!state.settings().sealScope().containsAll(plan.seal().scope())
                || !plan.seal().added().isEmpty()) {
            commitSettings(
                    state,
                    state.settings().withSeal(plan.seal().scope()),
                    UpdateReporter.entries(Action.SEALED, timeline, plan.seal().added(), plan.why()));
            sealedWithUndatedRows = !options.dryRun()
                    && !status.periods().headMap(Timeline.UNDATED, true).isEmpty();
        }
        updateReporter.add(UpdateReporter.ignored(plan.ignored(), status));
        plan.refusals().forEach(updateReporter::fail);
    }

    /** The cube as it is now, for the steps that need no source. */
    CubeState state() {
        return workspace.catalog().contents().cube(cube);
    }

    /** Takes whole segments out, and their seals with them. */
    CubeState remove(CubeState state, List<Segment> segments, Action action, String why) {
        return remove(state, state.settings(), segments, action, why);
    }

    private CubeState remove(
            CubeState state, CubeSettings settings, List<Segment> segments, Action action, String why) {
        CubeSettings unsealed = settings.withoutSeal(SegmentRanges.of(segments));
        return commit(state, segments, List.of(), unsealed, UpdateReporter.entries(action, segments, why));
    }

    /** Commits new settings, and leaves the segments as they are. */
    CubeState commitSettings(CubeState state, CubeSettings settings, List<UpdateReporter.Entry> entries) {
        return commit(state, List.of(), List.of(), settings, entries);
    }

    private CubeState commit(
            CubeState state,
            List<Segment> removed,
            List<Segment> added,
            CubeSettings settings,
            List<UpdateReporter.Entry> entries) {
        CubeState next = state;
        if (!options.dryRun()) {
            report(Progress.Phase.COMMITTING, "");
            next = workspace
                    .catalog()
                    .commit(new CubeChange(
                            state, removed, added, settings, updateReporter.events(entries, removed, added)));
        }
        updateReporter.add(entries);
        return next;
    }

    private void report(Progress.Phase phase, String subject) {
        options.cancellation().check();

        options.progress().report(new Progress.Step(cube, phase, subject, done, total));
    }
}
