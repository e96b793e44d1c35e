package dev.galena.query.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.query.QueryRequest;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.query.analyze.ParameterValue;
import dev.galena.sql.Dialect;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes parameters into a statement's text as literals, so that a prepared statement has a {@link QueryFingerprint}
 * like any other. For each statement it verifies once that this parses to the same tree as substituting them in the
 * tree. Thread-safe.
 */
final class ParameterInliner {
    private final Dialect dialect;
    private final Cache<List<Object>, Boolean> verified =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(1_000).build();

    ParameterInliner(Dialect dialect) {
        this.dialect = dialect;
    }

    /** An equivalent request without parameters; the same request if there is none. */
    QueryRequest apply(QueryRequest request) {
        if (request.parameters().isEmpty() || request.sql().length() > PlanTemplateCache.MAX_SQL_LENGTH) {
            return request;
        }
        List<ParameterValue> values =
                request.parameters().stream().map(ParameterValue::of).toList();
        List<Object> key =
                new ArrayList<>(List.of(request.sql(), request.dialect().kind()));
        values.forEach(value -> key.add(List.of(value.text().isPresent(), value.type(), value.isLiteral())));
        return ParameterValue.inline(request.sql(), values)
                .filter(sql -> verified.get(key, unknown -> meansTheSame(request, values, sql)))
                .map(sql -> new QueryRequest(
                        sql,
                        List.of(),
                        request.sourceOnly(),
                        request.maxRows(),
                        request.cancellation(),
                        request.dialect(),
                        request.user()))
                .orElse(request);
    }

    /**
     * Whether inlining keeps the meaning. It does not if a parameter is part of a result column's name, which keeps its
     * {@code $1}.
     */
    private boolean meansTheSame(QueryRequest original, List<ParameterValue> values, String written) {
        try {
            return ParameterValue.substitute(
                            AnalyzedStatement.parse(original.sql(), original.dialect(), dialect), values, dialect)
                    .equals(AnalyzedStatement.parse(written, original.dialect(), dialect));
        } catch (GalenaException reportedByTheOriginal) {
            return false;
        }
    }
}
