package dev.galena.query.plan;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.time.PeriodSet;
import dev.galena.query.QueryPlan;
import dev.galena.query.rewrite.RequiredColumns;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.JoinedRowSource;
import dev.galena.snapshot.Workspace;
import java.util.Optional;

/**
 * How one block gets its rows: scans of cuboids or of the source, over disjoint rows, that all produce the same
 * columns.
 *
 * @param sql the union of the scans
 */
public record BlockPlan(
        ScanPlanner planner, ScanPlanner.Choice choice, Optional<JoinedRowSource> source, SqlWithFiles sql) {
    static BlockPlan of(
            Workspace workspace, CubeStatus status, RequiredColumns requiredColumns, PeriodSelector selector) {
        ScanPlanner planner = new ScanPlanner(status, requiredColumns, workspace.clock());
        ScanPlanner.Choice choice = planner.choose(selector.select(status, requiredColumns.timeConditions()));
        Optional<JoinedRowSource> source = planner.source(choice);
        return new BlockPlan(
                planner,
                choice,
                source,
                new BlockScanSql(workspace, status, requiredColumns).union(choice.scans(), source));
    }

    public CubeStatus status() {
        return planner.status();
    }

    /** The periods that the cube answers. */
    PeriodSet fromCube() {
        return choice.fromCube();
    }

    /** The estimated cost, in cuboid rows. */
    long cost() {
        return choice.cost();
    }

    QueryPlan.Block toPlanBlock() {
        return choice.report();
    }

    /** Whether every period is read from the source, so that rewriting would gain nothing. */
    boolean isAllSource() {
        return fromCube().isEmpty() && source.isPresent();
    }
}
