package dev.galena.query.plan;

import dev.galena.engine.Cursor;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.Route;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.query.rewrite.CubeMissException;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans one statement on one snapshot. */
public final class QueryPlanner {
    private final Snapshot snapshot;
    private final PeriodSelector selector;
    private final QueryRequest request;
    private final AnalyzedStatement statement;
    private final List<Field> columns;
    private final Instant plannedAt;
    private Optional<RewrittenStatement> rewritten = Optional.empty();
    private List<QueryPlan.Block> misses = List.of();

    /** Analyzes and binds the statement, and matches its blocks with the cubes. */
    public QueryPlanner(Snapshot snapshot, PeriodSelector selector, QueryRequest request) {
        this(
                snapshot,
                selector,
                request,
                snapshot.workspace().clock().instant(),
                new AnalyzedStatement(snapshot, request));
    }

    private QueryPlanner(
            Snapshot snapshot,
            PeriodSelector selector,
            QueryRequest request,
            Instant plannedAt,
            AnalyzedStatement analyzed) {
        this.snapshot = snapshot;
        this.selector = selector.withCancellation(request.cancellation());
        this.request = request;
        this.plannedAt = plannedAt;
        columns = analyzed.bind();
        statement = analyzed.withValues(this::rows);
        rewrite();
    }

    /** Answers a query that the statement needs before it can be planned, such as a subquery in a condition on time. */
    private List<List<@Nullable Object>> rows(AnalyzedStatement part) {
        try (Session session = snapshot.workspace().engine().session(request.cancellation())) {
            if (part.tables().isEmpty()) {
                return fetch(session, part.sourceSql());
            }
            PlannedStatement planned = new QueryPlanner(snapshot, selector, request, plannedAt, part).plan();
            try {
                session.defineViews(planned.views());
                List<List<@Nullable Object>> rows = fetch(session, session.declare(planned.sql()));
                SourceReadRetry.requireUnchanged(planned.files());
                return rows;
            } catch (GalenaException fault) {
                throw SourceReadRetry.explain(fault, planned.files());
            }
        } catch (GalenaException fault) {
            throw fault.withoutExcerpt();
        }
    }

    private static List<List<@Nullable Object>> fetch(Session session, String sql) {
        try (Cursor cursor = session.open(sql)) {
            return cursor.fetch(Integer.MAX_VALUE);
        }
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

    private void rewrite() {
        if (request.sourceOnly()) {
            misses = miss("The cubes were bypassed.");
            return;
        }
        if (statement.hasAmbiguousCteNames()) {
            misses = miss("A CTE has the same name as another, or as a sampled table. Rename it.");
            return;
        }
        QueryRewriter rewriter = new QueryRewriter(snapshot, selector, statement, request.cancellation());
        Query query = rewriter.rewrite(statement.query());
        if (rewriter.served().isEmpty()) {
            misses = rewriter.reports().isEmpty() ? miss(whyNoBlock()) : rewriter.reports();
            return;
        }
        SourceTableReads reads = new SourceTableReads(snapshot, selector, statement, query, true);
        reads.requireNoLostRows(rewriter.reports());
        rewritten = Optional.of(new RewrittenStatement(
                statement,
                query,
                columns,
                rewriter.served(),
                rewriter.reports(),
                reads.views(),
                reads.files(),
                reads.readsFacts(),
                statement.isApproximate(),
                statement.dependsOnLiterals() || rewriter.dependsOnLiterals(),
                plannedAt));
    }

    private static List<QueryPlan.Block> miss(String reason) {
        return List.of(new CubeMissException(reason).toPlanBlock());
    }

    /** Absent if no cube serves any of its blocks. */
    public Optional<RewrittenStatement> rewritten() {
        return rewritten;
    }

    /** The statement as it runs on the files. */
    public PlannedStatement plan() {
        return rewritten.map(this::onCuboidFiles).orElseGet(() -> onSource(misses));
    }

    private PlannedStatement onCuboidFiles(RewrittenStatement served) {
        Map<Table, List<SourceFile>> files = new LinkedHashMap<>(served.files());
        served.served().stream()
                .flatMap(block -> block.source().stream())
                .forEach(source -> source.files()
                        .forEach((table, read) -> files.merge(
                                table,
                                read,
                                (first, second) -> Stream.concat(first.stream(), second.stream())
                                        .toList())));
        SqlWithFiles sql = SqlWithFiles.compose(parts -> statement.print(served.replaceBlocks((index, block) -> {
            BlockPlan plan = served.served().get(index);
            return RewrittenStatement.withScan(
                    block,
                    parts.add(plan.sql(snapshot.workspace())),
                    plan.planner().requiredColumns().ruleConjuncts(),
                    snapshot.dialect());
        })));
        return new PlannedStatement(
                sql,
                served.views(),
                columns,
                served.plan(served.served().stream().map(BlockPlan::choice).toList()),
                files);
    }

    public PlannedStatement planOnSource(String reason) {
        return onSource(miss(reason));
    }

    private PlannedStatement onSource(List<QueryPlan.Block> reports) {
        SourceTableReads tableReads =
                new SourceTableReads(snapshot, selector, statement, statement.query(), !request.sourceOnly());
        tableReads.requireNoLostRows(reports);
        return new PlannedStatement(
                SqlWithFiles.of(statement.sourceSql()),
                tableReads.views(),
                columns,
                new QueryPlan(Route.SOURCE, statement.isApproximate(), reports, statement.copies(), false),
                tableReads.files());
    }
}
