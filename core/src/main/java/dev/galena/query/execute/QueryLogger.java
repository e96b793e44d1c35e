package dev.galena.query.execute;

import dev.galena.catalog.CubeDemand;
import dev.galena.catalog.LiteralRedactor;
import dev.galena.catalog.MissLog;
import dev.galena.catalog.QueryLog;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryUser;
import dev.galena.snapshot.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Writes how statements were answered to a project's {@link QueryLog}. A request that bypasses the cubes is not logged. */
public record QueryLogger(Workspace workspace) {
    /** Logs a statement that was answered. The fingerprint is its text without literals. */
    public void answered(QueryRequest request, String fingerprint, QueryPlan plan, Duration elapsed) {
        if (!request.sourceOnly()) {
            log(request, fingerprint, plan, elapsed, false);
        }
    }

    /** Logs a statement that timed out or was cancelled while it ran. */
    void stopped(QueryRequest request, String fingerprint, QueryPlan plan, Duration elapsed) {
        if (!request.sourceOnly()) {
            log(request, fingerprint, plan, elapsed, true);
            // The process may be about to end.
            workspace.catalog().queryLog().flush();
        }
    }

    private void log(QueryRequest request, String fingerprint, QueryPlan plan, Duration elapsed, boolean stopped) {
        QueryLog log = workspace.catalog().queryLog();
        Instant now = workspace.clock().instant();
        List<QueryPlan.Block> missed =
                plan.blocks().stream().filter(block -> block.cube().isEmpty()).toList();
        if (!missed.isEmpty() && !plan.countsAsHit()) {
            log.addMiss(
                    new MissLog.Statement(
                            fingerprint,
                            missed.stream()
                                    .flatMap(block -> block.demand().stream())
                                    .distinct()
                                    .toList(),
                            missed.stream()
                                    .filter(block -> block.demand().isEmpty())
                                    .flatMap(block -> block.reason().stream())
                                    .findFirst()),
                    stopped,
                    now);
        }
        for (QueryPlan.Block block : plan.blocks()) {
            log.add(
                    new QueryLog.Entry(
                            fingerprint,
                            plan.route().word(),
                            block.cube(),
                            block.needs().dimensions(),
                            block.needs().time(),
                            block.needs().sketches(),
                            block.cuboid(),
                            block.exact(),
                            block.segments().size(),
                            block.rows(),
                            elapsed.toNanos() / 1000,
                            block.reason(),
                            block.demand().map(QueryLogger::summary),
                            plan.scansFacts(),
                            stopped,
                            request.user().map(QueryUser::name)),
                    now);
        }
    }

    private static String summary(CubeDemand demand) {
        List<String> needs = Stream.concat(demand.dimensions().stream(), demand.measures().stream())
                .map(LiteralRedactor::sql)
                .toList();
        return (needs.isEmpty() ? "" : "It needs a cube with " + String.join(", ", needs) + ". ") + "Run galena advise "
                + demand.cube() + ".";
    }
}
