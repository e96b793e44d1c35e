package dev.galena.query.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.query.QueryRequest;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.query.analyze.ParameterValue;
import dev.galena.sql.Dialect;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Token;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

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
        return inline(request.sql(), values)
                .filter(sql -> verified.get(key, unknown -> meansTheSame(request, values, sql)))
                .map(sql -> new QueryRequest(
                        sql,
                        List.of(),
                        request.sourceOnly(),
                        request.maxRows(),
                        request.cancellation(),
                        request.dialect()))
                .orElse(request);
    }

    private static Optional<String> inline(String sql, List<ParameterValue> values) {
        StringBuilder text = new StringBuilder();
        BitSet used = new BitSet();
        int copied = 0;
        for (Token token : Token.of(sql)) {
            if (token.is("?") || token.kind() == Token.Kind.PARAMETER) {
                int index = token.is("?") ? used.length() : index(token);
                if (index < 0 || index >= values.size()) {
                    return Optional.empty();
                }
                used.set(index);
                text.append(sql, copied, token.start());
                text.append(' ').append(values.get(index).sql()).append(' ');
                copied = token.end();
            }
        }
        text.append(sql, copied, sql.length());
        return used.cardinality() == values.size() ? Optional.of(text.toString()) : Optional.empty();
    }

    /** The index of a parameter such as {@code $1}, from 0; negative if its number is not valid. */
    private static int index(Token parameter) {
        String digits = parameter.text().substring(1);
        return digits.length() > 9 ? -1 : Integer.parseInt(digits) - 1;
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
