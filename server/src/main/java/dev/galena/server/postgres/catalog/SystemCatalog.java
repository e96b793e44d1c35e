package dev.galena.server.postgres.catalog;

import dev.galena.engine.Cancellation;
import dev.galena.query.Answer;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.QueryService;
import dev.galena.server.worker.WorkerReply;
import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import dev.galena.sql.Token;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Answers queries of {@code pg_catalog} and {@code information_schema}, and of functions such as {@code version()}.
 * They hold users' expressions, so they run in the worker, in a {@link CatalogDatabase}.
 */
public final class SystemCatalog {
    private static final int MAX_ROWS = 100_000;

    private final QueryService queries;
    private final int rowLimit;
    private final BooleanSupplier disconnected;

    /** An answer. Close the rows. */
    public record Result(List<Field> columns, Answer.Batches rows) {}

    /** Creates the catalog as one client sees it. */
    public SystemCatalog(QueryService queries, ServerLimits limits, BooleanSupplier disconnected) {
        this.queries = queries;
        rowLimit = (int) Math.min(MAX_ROWS, limits.resultRows());
        this.disconnected = disconnected;
    }

    /** A cheap test on the tokens. Queries that fail it skip the catalog, and so are not parsed twice. */
    public static boolean mayBeCatalogQuery(List<Token> tokens) {
        for (int position = 0; position < tokens.size(); position++) {
            String name = tokens.get(position).isName() ? tokens.get(position).value() : "";
            boolean called =
                    position + 1 < tokens.size() && tokens.get(position + 1).is("(");
            if (name.startsWith("pg_")
                    || name.equals("information_schema")
                    || (CatalogRouter.isSessionFunction(name) && (called || name.startsWith("reg")))) {
                return true;
            }
        }
        return false;
    }

    /** Absent if the statement is not for the catalog. The same goes for the other methods. */
    public Optional<Result> answer(
            String sql, List<BoundParameter> arguments, SessionContext session, Cancellation cancellation) {
        WorkerReply<CatalogQuery.Outcome> reply =
                call(PreprocessedSql.of(sql, Optional.of(arguments)), CatalogQuery.Goal.ROWS, session, cancellation);
        return reply.result().description().map(found -> new Result(found.columns(), reply.rows()));
    }

    public Optional<List<Field>> describe(
            String sql, List<BoundParameter> arguments, SessionContext session, Cancellation cancellation) {
        return call(PreprocessedSql.of(sql, Optional.of(arguments)), CatalogQuery.Goal.COLUMNS, session, cancellation)
                .result()
                .description()
                .map(CatalogQuery.Description::columns);
    }

    public Optional<List<Optional<SqlType>>> parameterTypes(String sql, SessionContext session) {
        return call(
                        PreprocessedSql.of(sql, Optional.empty()),
                        CatalogQuery.Goal.PARAMETERS,
                        session,
                        new Cancellation())
                .result()
                .description()
                .map(CatalogQuery.Description::parameters);
    }

    private WorkerReply<CatalogQuery.Outcome> call(
            PreprocessedSql sql, CatalogQuery.Goal goal, SessionContext session, Cancellation cancellation) {
        WorkerReply<CatalogQuery.Outcome> reply = queries.call(
                new CatalogQuery(sql.sql(), sql.namesCatalog(), session, goal, rowLimit), cancellation, disconnected);
        reply.result().failure().ifPresent(failure -> {
            reply.rows().close();
            throw new PostgresException(failure.state(), failure.message());
        });
        return reply;
    }
}
