package dev.galena.query.analyze;

import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import dev.galena.sql.Token;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The value of a {@code ?} parameter, as a SQL constant. A string gets no type, so that DuckDB converts it as it would
 * a string literal.
 */
public record ParameterValue(Optional<String> text, Optional<SqlType> type) {
    private static final Map<Class<?>, SqlType> TYPES = Map.ofEntries(
            Map.entry(Boolean.class, SqlType.BOOLEAN),
            Map.entry(Byte.class, new SqlType("TINYINT")),
            Map.entry(Short.class, new SqlType("SMALLINT")),
            Map.entry(Integer.class, SqlType.INTEGER),
            Map.entry(Long.class, SqlType.BIGINT),
            Map.entry(BigInteger.class, SqlType.HUGEINT),
            Map.entry(Float.class, SqlType.FLOAT),
            Map.entry(Double.class, SqlType.DOUBLE),
            Map.entry(UUID.class, new SqlType("UUID")),
            Map.entry(LocalDate.class, SqlType.DATE),
            Map.entry(LocalTime.class, new SqlType("TIME")),
            Map.entry(LocalDateTime.class, SqlType.TIMESTAMP),
            Map.entry(Instant.class, SqlType.TIMESTAMPTZ));

    public static ParameterValue of(@Nullable Object value) {
        if (value == null || value instanceof String) {
            return new ParameterValue(Optional.ofNullable((String) value), Optional.empty());
        }
        if (value instanceof OffsetDateTime time) {
            return of(time.toInstant());
        }
        SqlType type = typeOf(value);
        // DuckDB fails to cast 1E-7 to DECIMAL(7,7), so decimals are written without an exponent.
        String text =
                value instanceof BigDecimal number && type.isDecimal() ? number.toPlainString() : value.toString();
        return new ParameterValue(Optional.of(text), Optional.of(type));
    }

    /** Replaces the parameters of a query by constants. Fails unless there is exactly one value for each. */
    public static Query substitute(Query query, List<ParameterValue> values, Dialect dialect) {
        Set<String> wanted = query.collect(Expression.Parameter.class).stream()
                .map(Expression.Parameter::identifier)
                .collect(Collectors.toSet());
        if (!wanted.equals(IntStream.rangeClosed(1, values.size())
                .mapToObj(String::valueOf)
                .collect(Collectors.toSet()))) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    "The statement has " + wanted.size() + " parameters, and " + values.size()
                            + " values were given. Write them as ?, or as $1, $2 and so on.");
        }
        return values.isEmpty()
                ? query
                : ResultColumnNames.rewriting(
                                dialect,
                                node -> node instanceof Expression.Parameter parameter
                                        ? values.get(Integer.parseInt(parameter.identifier()) - 1)
                                                .expression(dialect)
                                        : node)
                        .query(query);
    }

    /** A statement's text with the values in place of its parameters. Absent unless there is exactly one for each. */
    public static Optional<String> inline(String sql, List<ParameterValue> values) {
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

    private static SqlType typeOf(Object value) {
        if (value instanceof BigDecimal number) {
            int scale = Math.max(number.scale(), 0);
            long digits = Math.max((long) number.precision() - number.scale() + scale, scale);
            return digits > 38 ? SqlType.DOUBLE : SqlType.decimal((int) digits, scale);
        }
        SqlType type = TYPES.get(value.getClass());
        if (type == null) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A parameter cannot be a " + value.getClass().getName()
                            + ". Pass a string, number, boolean or java.time value.");
        }
        return type;
    }

    /** Whether the value can be written as one literal. A string with a NUL character needs a function call. */
    public boolean isLiteral() {
        return text.orElse("").indexOf('\0') < 0;
    }

    public String sql() {
        return type.map(known -> Sql.value(text, known))
                .orElseGet(() -> text.map(Sql::text).orElse("NULL"));
    }

    private Expression expression(Dialect dialect) {
        if (!isLiteral()) {
            return dialect.parseExpression(sql());
        }
        Expression literal = text.map(Expression.Literal::of).orElse(Expression.Literal.NULL);
        return type.map(known -> dialect.cast(literal, known)).orElse(literal);
    }
}
