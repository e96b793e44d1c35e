package dev.galena.lifecycle;

import dev.galena.catalog.CubeState;
import dev.galena.catalog.CuboidChoice;
import dev.galena.catalog.LiteralRedactor;
import dev.galena.catalog.QueryLog;
import dev.galena.cuboid.CuboidAdvisor;
import dev.galena.engine.Cancellation;
import dev.galena.model.CubeDefinition;
import dev.galena.model.TimeRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.snapshot.Workspace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns the query log into {@link Advice}, and applies it. */
public final class Advisor {
    private final Workspace workspace;
    private final CubeDefinition cube;

    private record Analysis(CuboidAdvisor.Proposal proposal, List<Advice.Missing> missing, List<TimeRange> merges) {
        Advice advice(String cube, UpdateReport applied) {
            return new Advice(cube, proposal.advice(), missing, merges, applied);
        }
    }

    public Advisor(Workspace workspace, CubeDefinition cube) {
        this.workspace = workspace;
        this.cube = cube;
    }

    public Advice advise(Cancellation cancellation) {
        return analyze(cancellation).advice(cube.name(), UpdateReport.NOTHING);
    }

    /**
     * Stores the advice and derives its cuboids. The advice is computed under the cube's lock, so no sync can run in
     * between.
     */
    public Advice apply(UpdateOptions options) {
        List<Analysis> analyses = new ArrayList<>();
        UpdateReport report = UpdateRun.run(workspace, cube.name(), options, update -> {
            Analysis analysis = analyze(options.cancellation());
            analyses.add(analysis);
            if (analysis.proposal().advice().changesCuboids()) {
                update.planAndExecute(
                        cube,
                        UpdatePlanner::reshape,
                        (snapshot, status) -> analysis.proposal().choice());
            }
        });
        if (analyses.isEmpty()) {
            report.requireSuccess();
        }
        return analyses.get(0).advice(cube.name(), report);
    }

    /** Discards all applied advice. The next sync gives the segments the cuboids of the model. */
    public UpdateReport forget(UpdateOptions options) {
        return UpdateRun.run(workspace, cube.name(), options, update -> {
            CubeState state = update.state();
            if (state.settings()
                    .choice()
                    .filter(choice -> !choice.advised().equals(CuboidChoice.NONE.advised()))
                    .isPresent()) {
                // The whole cuboid choice is discarded, since the advice may have influenced the rest of it.
                update.commitSettings(state, state.settings().withChoice(Optional.empty()), List.of());
            }
        });
    }

    private Analysis analyze(Cancellation cancellation) {
        List<QueryLog.Entry> log = workspace.catalog().queryLog().entries();
        return LatestSnapshot.read(workspace, snapshot -> {
            CubeStatus status = snapshot.status(cube);
            return new Analysis(
                    CuboidAdvisor.propose(snapshot, status, log, cancellation),
                    missingFromModel(log),
                    dueMerges(status));
        });
    }

    /**
     * Counts the logged advice for this cube. A log entry that no cube served names its cube only in the advice text.
     */
    private List<Advice.Missing> missingFromModel(List<QueryLog.Entry> log) {
        Map<String, Advice.Missing> missing = new LinkedHashMap<>();
        for (QueryLog.Entry entry : log) {
            entry.advice()
                    .filter(advice -> advice.contains(" of " + cube.name() + ":"))
                    .ifPresent(advice -> missing.merge(
                            advice,
                            new Advice.Missing(advice, 1, entry.shape()),
                            (earlier, latest) -> new Advice.Missing(advice, earlier.queries() + 1, latest.example())));
        }
        return missing.values().stream()
                .filter(known -> !isAlreadyInModel(known.advice()))
                .sorted(Comparator.comparingInt(Advice.Missing::queries).reversed())
                .toList();
    }

    /** Whether the model already has the SQL at the end of this advice, ignoring literals and YAML quotes. */
    private boolean isAlreadyInModel(String advice) {
        return Stream.of(
                        cube.dimensions().stream(),
                        cube.derived().stream(),
                        cube.measures().stream().map(CubeDefinition.MeasureEntry::sql))
                .flatMap(Function.identity())
                .anyMatch(written -> unquoted(advice).endsWith(" " + unquoted(LiteralRedactor.sql(written.value()))));
    }

    private static String unquoted(String text) {
        return text.replaceAll("[\"'\\\\]", "");
    }

    private List<TimeRange> dueMerges(CubeStatus status) {
        Timeline timeline = status.cube().timeline();
        return new MergePolicy(
                        timeline,
                        cube.policy().merge(),
                        status.newest(workspace.clock().instant()),
                        status.withCondition(PeriodStatus.Condition.UNBUILT).minus(status.covered()))
                .group(status.segments(), PeriodSet.EMPTY).stream()
                        .filter(group -> group.segments().size() > 1)
                        .map(group -> TimeRange.of(timeline, group.range()))
                        .toList();
    }
}
