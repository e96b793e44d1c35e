package dev.galena.query.plan;

import dev.galena.engine.SqlWithFiles;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.Route;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.query.rewrite.CubeMissException;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.sql.Field;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans one statement on one snapshot. */
public final class QueryPlanner {
    private final Snapshot snapshot;
    private final PeriodSelector selector;
    private final QueryRequest request;
    private final AnalyzedStatement statement;
    private final List<Field> columns;
    private final Instant plannedAt;
    private Optional<SingleBlockPlan> singleBlock = Optional.empty();

    /**
     * A rewritten statement whose only aggregate block is served by a cube.
     *
     * @param directReads how many reads of source tables remain in it
     */
    public record SingleBlockPlan(
            AnalyzedStatement statement, Query query, List<Field> columns, BlockPlan block, int directReads) {}

    public QueryPlanner(Snapshot snapshot, PeriodSelector selector, QueryRequest request) {
        this.snapshot = snapshot;
        this.selector = selector.withCancellation(request.cancellation());
        this.request = request;
        plannedAt = snapshot.workspace().clock().instant();
        statement = new AnalyzedStatement(snapshot, request);
        columns = statement.bind();
    }

    private String whyNoBlock() {
        boolean pivots = statement
                .query()
                .contains(node -> node instanceof Relation.Other other
                        && other.syntax().kind().equals("PIVOT")
                        && !other.syntax().json().path("aggregates").isEmpty());
        return pivots
                ? "A PIVOT of rows reads the source. Aggregate in a subquery, and pivot that."
                : "The statement aggregates no table. A cube serves aggregates, GROUP BY and SELECT DISTINCT.";
    }

    public PlannedStatement plan() {
        if (request.sourceOnly()) {
            return planOnSource("The cubes were bypassed.");
        }
        if (statement.hasAmbiguousCteNames()) {
            return planOnSource("A CTE has the same name as another, or as a sampled table. Rename it.");
        }
        QueryRewriter rewriter = new QueryRewriter(snapshot, selector, statement, request.cancellation());
        Query rewritten = rewriter.rewrite(statement.query());
        if (rewriter.served().isEmpty()) {
            return rewriter.reports().isEmpty() ? planOnSource(whyNoBlock()) : onSource(rewriter.reports());
        }
        SourceTableReads tableReads = new SourceTableReads(snapshot, selector, statement, rewritten, true);
        tableReads.requireNoLostRows(rewriter.reports());
        Map<Table, List<SourceFile>> files = tableReads.files();
        boolean readsFacts = tableReads.readsFacts();
        for (BlockPlan block : rewriter.served()) {
            readsFacts |= block.source().isPresent();
            block.source()
                    .ifPresent(source -> source.files()
                            .forEach((table, read) -> files.merge(
                                    table,
                                    read,
                                    (first, second) -> Stream.concat(first.stream(), second.stream())
                                            .toList())));
        }
        if (rewriter.reports().size() == 1) {
            singleBlock = Optional.of(new SingleBlockPlan(
                    statement, rewritten, columns, rewriter.served().get(0), tableReads.readCount()));
        }
        QueryPlan plan =
                new QueryPlan(readsFacts ? Route.MIXED : Route.CUBE, statement.isApproximate(), rewriter.reports());
        // The tree holds the text of each block's scan, without its files.
        SqlWithFiles sql = SqlWithFiles.compose(parts -> {
            rewriter.served().forEach(block -> parts.add(block.sql()));
            return statement.print(rewritten);
        });
        return new PlannedStatement(sql, tableReads.views(), columns, plan, files);
    }

    /** The result of {@link #plan}, if the statement has one aggregate block and a cube serves it. */
    public Optional<SingleBlockPlan> singleBlock() {
        return singleBlock;
    }

    /** When planning began. It is no later than the time that the statement uses for {@code now()}. */
    public Instant plannedAt() {
        return plannedAt;
    }

    public PlannedStatement planOnSource(String reason) {
        return onSource(List.of(new CubeMissException(reason).toPlanBlock()));
    }

    private PlannedStatement onSource(List<QueryPlan.Block> reports) {
        SourceTableReads tableReads =
                new SourceTableReads(snapshot, selector, statement, statement.query(), !request.sourceOnly());
        tableReads.requireNoLostRows(reports);
        return new PlannedStatement(
                SqlWithFiles.of(statement.sourceSql()),
                tableReads.views(),
                columns,
                new QueryPlan(Route.SOURCE, statement.isApproximate(), reports),
                tableReads.files());
    }
}
