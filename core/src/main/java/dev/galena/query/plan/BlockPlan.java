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
 */
public record BlockPlan(ScanPlanner planner, ScanPlanner.Choice choice, Optional<JoinedRowSource> source) {
    static BlockPlan of(
            Workspace workspace, CubeStatus status, RequiredColumns requiredColumns, PeriodSelector selector) {
        ScanPlanner planner = new ScanPlanner(status, requiredColumns, workspace.clock());
        ScanPlanner.Choice choice = planner.choose(selector.select(status, requiredColumns.timeConditions()));
        return new BlockPlan(planner, choice, planner.source(choice));
    }

    /** The union of the scans, on the files. It fails if one of them is damaged. */
    SqlWithFiles sql(Workspace workspace) {
        return new BlockScanSql(workspace, status(), planner.requiredColumns()).union(choice.scans(), source);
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
