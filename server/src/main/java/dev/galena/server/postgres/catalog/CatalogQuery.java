package dev.galena.server.postgres.catalog;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.server.worker.WorkerCall;
import dev.galena.server.worker.WorkerContext;
import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * The worker call that runs a statement on the catalog, if it turns out to be a catalog query.
 *
 * @param sql after {@link PreprocessedSql}
 */
record CatalogQuery(String sql, boolean namesCatalog, SessionContext session, Goal goal, int rowLimit)
        implements WorkerCall<CatalogQuery.Outcome> {
    /** What is asked for. */
    enum Goal {
        PARAMETERS,
        COLUMNS,
        ROWS
    }

    /** The list that was not asked for is empty. */
    record Description(List<Optional<SqlType>> parameters, List<Field> columns) {}

    /** Both are absent if the statement is not for the catalog. */
    record Outcome(Optional<Description> description, Optional<Failure> failure) {}

    /** Carries a {@link PostgresException} to the server. A failed call would keep only the coarser error code. */
    record Failure(SqlState state, String message) {}

    @Override
    public Class<Outcome> resultType() {
        return Outcome.class;
    }

    @Override
    public Outcome run(WorkerContext context) {
        try {
            CatalogDatabase database = context.shared(
                    CatalogDatabase.class, () -> new CatalogDatabase(context.model(), context.queries()));
            return new Outcome(database.answer(this, context), Optional.empty());
        } catch (PostgresException error) {
            return new Outcome(Optional.empty(), Optional.of(new Failure(error.state(), error.getMessage())));
        }
    }
}
