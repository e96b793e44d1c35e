package dev.galena.server.worker;

import dev.galena.catalog.CatalogJson;
import dev.galena.catalog.Layer;
import dev.galena.query.Answer;
import dev.galena.query.ClientDialect;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryUser;
import dev.galena.query.Queryable;
import dev.galena.query.execute.QueryExecutor;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The worker calls that all protocols share. */
public final class WorkerCalls {
    private WorkerCalls() {}

    /**
     * A {@link QueryRequest} without its cancellation. The parameters are encoded, since JSON would lose their types.
     */
    public record Request(
            String sql,
            String parameters,
            boolean sourceOnly,
            long maxRows,
            ClientDialect dialect,
            Optional<QueryUser> user) {
        public static Request of(QueryRequest request) {
            return new Request(
                    request.sql(),
                    ValueCodec.toText(request.parameters()),
                    request.sourceOnly(),
                    request.maxRows(),
                    request.dialect(),
                    request.user());
        }

        QueryRequest toQueryRequest(WorkerContext context) {
            return new QueryRequest(
                    sql, ValueCodec.fromText(parameters), sourceOnly, maxRows, context.cancellation(), dialect, user);
        }
    }

    /** Answers a statement, unless the answer has more rows than the limit. */
    public record Execute(Request request, long rowLimit) implements WorkerCall<Executed> {
        @Override
        public String sql() {
            return request.sql();
        }

        @Override
        public Class<Executed> resultType() {
            return Executed.class;
        }

        @Override
        public Executed run(WorkerContext context) {
            QueryRequest asked = request.toQueryRequest(context);
            QueryExecutor.UnloggedAnswer unlogged = context.queries()
                    .streamUnlogged(asked.maxRows() > rowLimit ? asked.withMaxRows(rowLimit + 1) : asked);
            try (Answer answer = unlogged.answer()) {
                if (answer.rowCount() > rowLimit) {
                    throw new GalenaException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "The answer has more than " + rowLimit
                                    + " rows, which is the server's limit. Add a filter or LIMIT, or raise --max-rows.");
                }
                for (var rows = answer.nextRows(); !rows.isEmpty(); rows = answer.nextRows()) {
                    context.send(rows);
                }
                return new Executed(
                        answer.columns(),
                        unlogged.plan(),
                        Optional.of(answer.plan()).filter(QueryPlan::redacted),
                        answer.rowCount(),
                        answer.fromMemory(),
                        unlogged.fingerprint());
            }
        }
    }

    /** An answer without its rows. The shape is the statement without its literals, for the server's query log, which also gets the whole plan. */
    public record Executed(
            List<Field> columns,
            QueryPlan plan,
            Optional<QueryPlan> redacted,
            long rowCount,
            boolean fromMemory,
            String shape) {}

    /** Plans a statement. */
    public record Explain(Request request) implements WorkerCall<QueryPlan> {
        @Override
        public String sql() {
            return request.sql();
        }

        @Override
        public Class<QueryPlan> resultType() {
            return QueryPlan.class;
        }

        @Override
        public QueryPlan run(WorkerContext context) {
            return context.queries().explain(request.toQueryRequest(context));
        }
    }

    /** Binds a statement. */
    public record Describe(Request request) implements WorkerCall<Columns> {
        @Override
        public String sql() {
            return request.sql();
        }

        @Override
        public Class<Columns> resultType() {
            return Columns.class;
        }

        @Override
        public Columns run(WorkerContext context) {
            return new Columns(context.queries().describe(request.toQueryRequest(context)));
        }
    }

    /** The columns that a statement would return. */
    public record Columns(List<Field> fields) {}

    /** Binds a statement without the values of its parameters. */
    public record DescribeParameters(Request request) implements WorkerCall<Parameters> {
        @Override
        public String sql() {
            return request.sql();
        }

        @Override
        public Class<Parameters> resultType() {
            return Parameters.class;
        }

        @Override
        public Parameters run(WorkerContext context) {
            return new Parameters(context.queries().parameterTypes(request.toQueryRequest(context)));
        }
    }

    /** The type of each parameter, where it can be inferred. */
    public record Parameters(List<Optional<SqlType>> types) {}

    /** Gives a statement a LIMIT and an OFFSET. */
    public record AddPaging(String sql, long limit, long offset) implements WorkerCall<String> {
        @Override
        public Class<String> resultType() {
            return String.class;
        }

        @Override
        public String run(WorkerContext context) {
            return context.queries().paged(sql, limit, offset);
        }
    }

    /** Lists the tables and cubes, as a user's queries see them. */
    public record ListTables(QueryUser user) implements WorkerCall<Tables> {
        @Override
        public String sql() {
            return "SHOW TABLES";
        }

        @Override
        public Class<Tables> resultType() {
            return Tables.class;
        }

        @Override
        public Tables run(WorkerContext context) {
            return new Tables(context.queries().queryables(Optional.of(user)).stream()
                    .map(table -> new Table(
                            table.name(),
                            table.cube(),
                            table.columns(),
                            table.fault().map(WorkerFailure::of),
                            table.description(),
                            table.columnDescriptions(),
                            table.measures()))
                    .toList());
        }
    }

    /** Opens the project, which starts to load its cuboids and to list its remote tables. It waits for what a commit needs. */
    public record Preload(Optional<Commit> commit) implements WorkerCall<Boolean> {
        /** A {@link Workspace.PendingCommit}, with each layer as the catalog's JSON. */
        public record Commit(String cube, List<String> layers, long listing) {
            Workspace.PendingCommit pending() {
                return new Workspace.PendingCommit(
                        cube,
                        layers.stream()
                                .map(json -> CatalogJson.read(json, Layer.class))
                                .toList(),
                        listing);
            }
        }

        public static Preload of(Workspace.PendingCommit commit) {
            return new Preload(Optional.of(new Commit(
                    commit.cube(),
                    commit.layers().stream().map(CatalogJson::write).toList(),
                    commit.listing())));
        }

        @Override
        public String sql() {
            return "LOAD CUBOIDS";
        }

        @Override
        public Class<Boolean> resultType() {
            return Boolean.class;
        }

        @Override
        public Boolean run(WorkerContext context) {
            commit.ifPresent(next -> context.queries().beforeCommit(next.pending(), context.cancellation()));
            return true;
        }
    }

    /** The tables and cubes. */
    public record Tables(List<Table> tables) {
        public List<Queryable> queryables() {
            return tables.stream()
                    .map(table -> new Queryable(
                            table.name(),
                            table.cube(),
                            table.columns(),
                            table.fault().map(WorkerFailure::toException),
                            table.description(),
                            table.columnDescriptions(),
                            table.measures()))
                    .toList();
        }
    }

    record Table(
            String name,
            boolean cube,
            List<Field> columns,
            Optional<WorkerFailure> fault,
            Optional<String> description,
            Map<String, String> columnDescriptions,
            List<Queryable.Measure> measures) {}
}
