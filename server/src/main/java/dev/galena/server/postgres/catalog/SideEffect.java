package dev.galena.server.postgres.catalog;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The functions that act on a session. The worker only computes their arguments: their macros return those in a struct,
 * whose type names the function. The server then calls the function once for each row that it sends.
 */
public enum SideEffect {
    SET_CONFIG(SqlType.VARCHAR),
    PG_CANCEL_BACKEND(SqlType.BOOLEAN),
    PG_TERMINATE_BACKEND(SqlType.BOOLEAN);

    private final String resultType;

    SideEffect(SqlType resultType) {
        this.resultType = resultType.name();
    }

    public SqlType resultType() {
        return new SqlType(resultType);
    }

    /** The function whose arguments a column of a catalog query holds. */
    public static Optional<SideEffect> of(Field column) {
        return Stream.of(values())
                .filter(function -> column.type().name().equals("STRUCT(" + function.fieldName() + " VARCHAR[])"))
                .findFirst();
    }

    /** The arguments in a value of that column, as text. */
    public List<Optional<String>> arguments(Object value) {
        return ((List<?>) Objects.requireNonNull(((Map<?, ?>) value).get(fieldName())))
                .stream()
                        .map(argument -> Optional.ofNullable((String) argument))
                        .toList();
    }

    private String fieldName() {
        return "arguments_of_" + Sql.fold(name());
    }

    /** Throws unless each call is a whole column of the outermost SELECT, where the server can see it. */
    static void requireInOutput(Query query) {
        if (query.collect(Expression.class).stream().filter(SideEffect::isCall).count() > callsInOutput(query)) {
            throw new PostgresException(
                    SqlState.NOT_SUPPORTED,
                    "set_config, pg_cancel_backend and pg_terminate_backend must each be a whole column of the"
                            + " outermost SELECT.");
        }
    }

    private static long callsInOutput(Query query) {
        if (query instanceof Query.With with) {
            return callsInOutput(with.body());
        }
        return query instanceof Query.Select select
                ? select.items().stream()
                        .map(Expression::withoutAlias)
                        .filter(SideEffect::isCall)
                        .count()
                : 0;
    }

    private static boolean isCall(Expression expression) {
        return expression instanceof Expression.Call call
                && Stream.of(values()).anyMatch(function -> Sql.sameName(function.name(), call.name()));
    }
}
