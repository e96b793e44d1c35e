package dev.galena.server.postgres.catalog;

import dev.galena.engine.Cancellation;
import dev.galena.query.Answer;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.QueryService;
import dev.galena.server.worker.WorkerReply;
import dev.galena.sql.Field;
import dev.galena.sql.Token;
import java.util.List;
import java.util.Map;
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
    private final ClientIdentity identity;
    private final BooleanSupplier disconnected;

    /** An answer. Close the rows. */
    public record Result(List<Field> columns, Answer.Batches rows) {}

    /** Creates the catalog as one client sees it. */
    public SystemCatalog(
            QueryService queries, ServerLimits limits, ClientIdentity identity, BooleanSupplier disconnected) {
        this.queries = queries;
        rowLimit = (int) Math.min(MAX_ROWS, limits.resultRows());
        this.identity = identity;
        this.disconnected = disconnected;
    }

    /** A cheap test on the tokens. Queries that fail it skip the catalog, and so are not parsed twice. */
    public static boolean mayBeCatalogQuery(List<Token> tokens) {
        boolean callsSessionFunction = false;
        boolean readsTables = false;
        for (Token token : tokens) {
            String name = token.isName() ? token.value() : "";
            if (name.startsWith("pg_")
                    || name.equals("information_schema")
                    || (token.kind() == Token.Kind.WORD && CatalogRouter.LOGIN_FUNCTIONS.contains(name))) {
                return true;
            }
            callsSessionFunction |= CatalogRouter.isSessionFunction(name);
            readsTables |= token.is("from");
        }
        return callsSessionFunction && !readsTables;
    }

    /**
     * Absent if the statement is not for the catalog.
     *
     * @param withRows false if only the columns are wanted
     */
    public Optional<Result> answer(
            String sql,
            List<BoundParameter> arguments,
            Map<String, String> settings,
            boolean withRows,
            Cancellation cancellation) {
        PreprocessedSql preprocessed = PreprocessedSql.of(sql, arguments);
        WorkerReply<CatalogQuery.Outcome> reply = queries.call(
                new CatalogQuery(
                        preprocessed.sql(), preprocessed.namesCatalog(), identity, settings, withRows, rowLimit),
                cancellation,
                disconnected);
        CatalogQuery.Outcome outcome = reply.result();
        if (outcome.failure().isPresent()) {
            reply.rows().close();
            throw new PostgresException(
                    outcome.failure().get().state(), outcome.failure().get().message());
        }
        return outcome.columns().map(columns -> new Result(columns, reply.rows()));
    }
}
