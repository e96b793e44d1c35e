package dev.galena.query;

import dev.galena.engine.Cancellation;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A statement to answer.
 *
 * @param parameters the values of {@code ?} or {@code $1}, in order: strings, numbers, booleans, {@code java.time}
 *     values or null
 * @param sourceOnly whether to bypass the cubes
 * @param maxRows the most rows to return; where possible, the rest are not computed
 * @param user absent for the machine's own user, who sees everything
 */
public record QueryRequest(
        String sql,
        List<? extends @Nullable Object> parameters,
        boolean sourceOnly,
        long maxRows,
        Cancellation cancellation,
        ClientDialect dialect,
        Optional<QueryUser> user) {

    public QueryRequest(
            String sql,
            List<? extends @Nullable Object> parameters,
            boolean sourceOnly,
            long maxRows,
            Cancellation cancellation) {
        this(sql, parameters, sourceOnly, maxRows, cancellation, ClientDialect.DUCKDB, Optional.empty());
    }

    public static QueryRequest of(String sql, @Nullable Object... parameters) {
        return new QueryRequest(sql, Arrays.asList(parameters), false, Long.MAX_VALUE, new Cancellation());
    }

    public QueryRequest withSourceOnly(boolean value) {
        return new QueryRequest(sql, parameters, value, maxRows, cancellation, dialect, user);
    }

    public QueryRequest withMaxRows(long value) {
        if (value < 0) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "The most rows to return cannot be " + value + ".");
        }
        return new QueryRequest(sql, parameters, sourceOnly, value, cancellation, dialect, user);
    }

    public QueryRequest withCancellation(Cancellation value) {
        return new QueryRequest(sql, parameters, sourceOnly, maxRows, value, dialect, user);
    }

    public QueryRequest withDialect(ClientDialect value) {
        return new QueryRequest(sql, parameters, sourceOnly, maxRows, cancellation, value, user);
    }

    public QueryRequest withUser(QueryUser value) {
        return new QueryRequest(sql, parameters, sourceOnly, maxRows, cancellation, dialect, Optional.of(value));
    }
}
