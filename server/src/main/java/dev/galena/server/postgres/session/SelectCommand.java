package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Sandbox;
import dev.galena.query.Answer;
import dev.galena.query.QueryRequest;
import dev.galena.server.postgres.catalog.SystemCatalog;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.types.Placeholders;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import dev.galena.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A query of the project's tables, or of the catalog. */
final class SelectCommand implements SessionCommand {
    private final String sql;
    private final List<Token> parameters;
    private final List<SessionValue> sessionValues;
    private final boolean mayBeCatalog;
    private final boolean readsActivity;

    SelectCommand(String sql, List<Token> tokens) {
        this.sql = sql;
        parameters = tokens.stream()
                .filter(token -> token.kind() == Token.Kind.PARAMETER)
                .toList();
        sessionValues = SessionValue.mentionedIn(tokens);
        mayBeCatalog = SystemCatalog.mayBeCatalogQuery(tokens);
        readsActivity = tokens.stream().anyMatch(token -> token.isName("pg_stat_activity"));
    }

    @Override
    public ResultRows run(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
        Optional<SystemCatalog.Result> result = mayBeCatalog
                ? session.catalog().answer(sql, arguments, session.context(sessionValues, readsActivity), cancellation)
                : Optional.empty();
        if (result.isPresent()) {
            Answer.Batches rows = result.get().rows();
            SideEffectRunner effects =
                    new SideEffectRunner(session, result.get().columns());
            return new ResultRows(
                    effects.resultColumns(),
                    "SELECT",
                    () -> {
                        List<List<@Nullable Object>> batch = effects.run(rows.next());
                        cancellation.check();
                        return batch;
                    },
                    rows::close);
        }
        Answer answer = session.start(request(session, arguments, cancellation));
        if (answer.plan().approximate()) {
            session.writer().notice("This answer is approximate: it uses an approx_* function.");
        }
        return new ResultRows(
                answer.columns(),
                "SELECT",
                () -> {
                    cancellation.check();
                    return answer.nextRows();
                },
                answer::close);
    }

    @Override
    public List<Field> describe(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
        Optional<List<Field>> columns = mayBeCatalog
                ? session.catalog().describe(sql, arguments, session.context(sessionValues, false), cancellation)
                : Optional.empty();
        return columns.map(known -> new SideEffectRunner(session, known).resultColumns())
                .orElseGet(() -> session.services()
                        .queries()
                        .describe(session.user(), request(session, arguments, cancellation)));
    }

    @Override
    public List<Optional<SqlType>> parameterTypes(PostgresSession session) {
        try {
            Optional<List<Optional<SqlType>>> types = mayBeCatalog
                    ? session.catalog().parameterTypes(sql, session.context(sessionValues, false))
                    : Optional.empty();
            return types.orElseGet(() -> session.services()
                    .queries()
                    .parameterTypes(session.user(), QueryRequest.of(sql).withDialect(session.dialect(sessionValues))));
        } catch (GalenaException | PostgresException needsValues) {
            // It needs its values to bind. If it is invalid, describing it reports that.
            return List.of();
        }
    }

    /**
     * Values are passed as parameters, not written into the SQL. One that is passed as a string or NULL gets a cast.
     */
    QueryRequest request(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        int length = sql.length();
        for (Token parameter : parameters) {
            BoundParameter argument = Placeholders.argument(parameter, arguments);
            // Checks the total length, since one long value may be used many times.
            length += argument.length();
            Sandbox.requireShort(length);
            text.append(sql, copied, parameter.start()).append(argument.placeholder(parameter.text()));
            copied = parameter.end();
        }
        List<@Nullable Object> values = new ArrayList<>();
        arguments.forEach(argument -> values.add(argument.value()));
        return QueryRequest.of(text.append(sql, copied, sql.length()).toString(), values.toArray())
                .withDialect(session.dialect(sessionValues))
                .withCancellation(cancellation);
    }
}
