package dev.galena.query.rewrite;

import dev.galena.engine.Session;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Finds comparisons such as {@code date_trunc('day', ts) = '2023-11-05'}. DuckDB's optimizer turns one into a range of
 * {@code ts} if that is a plain column. Around a change of clocks the range can hold other rows than the comparison as
 * written, so the source's answer depends on how the statement is spelled.
 */
public final class DateTruncComparisons {
    private static final Instant FIRST_CHANGE = Instant.parse("1800-01-01T00:00:00Z");
    private static final Instant LAST_CHANGE = Instant.parse("2200-01-01T00:00:00Z");

    private DateTruncComparisons() {}

    /** One comparison, and the time that it truncates. */
    public record Comparison(Expression expression, Expression time) {}

    /**
     * The comparisons in a normalized expression, outside its subqueries. None matters in a zone whose clocks never
     * change.
     */
    public static List<Comparison> findIn(Expression expression, ZoneId zone) {
        if (zone.getRules().isFixedOffset()) {
            return List.of();
        }
        List<Comparison> comparison = new ArrayList<>();
        match(expression).ifPresent(comparison::add);
        for (Node child : expression.children()) {
            if (child instanceof Expression inner) {
                comparison.addAll(findIn(inner, zone));
            }
        }
        return comparison;
    }

    private static Optional<Comparison> match(Expression part) {
        boolean compares = (part instanceof Expression.Operation test
                        && (test.operator().isComparison() || test.operator() == Operator.BETWEEN))
                || (part instanceof Expression.Call call && call.name().equals("nullif"));
        if (!compares || part.contains(Query.class::isInstance)) {
            return Optional.empty();
        }
        List<Expression> varying = part.children().stream()
                .map(Expression.class::cast)
                .filter(operand -> !operand.columns().isEmpty())
                .toList();
        if (varying.size() != 1) {
            return Optional.empty();
        }
        Expression operand = varying.get(0);
        while (operand instanceof Expression.Cast cast) {
            operand = cast.operand();
        }
        return operand instanceof Expression.Call call
                        && call.name().equals("date_trunc")
                        && call.arguments().size() == 2
                        && call.arguments().get(0).columns().isEmpty()
                ? Optional.of(new Comparison(part, call.arguments().get(1)))
                : Optional.empty();
    }

    /** The same value, in a form that the optimizer does not take for a column. */
    static Expression unoptimized(Expression time) {
        return new Expression.Operation(Operator.COALESCE, time, time);
    }

    /**
     * Whether the optimizer changes the result for some TIMESTAMPTZ. Only the instants next to a change of clocks need
     * testing.
     */
    public static boolean isAmbiguous(Comparison comparison, ZoneId zone, Dialect dialect, Session session) {
        StringJoiner micros = new StringJoiner(",", "[", "]");
        for (ZoneOffsetTransition change = zone.getRules().nextTransition(FIRST_CHANGE);
                change != null && change.getInstant().isBefore(LAST_CHANGE);
                change = zone.getRules().nextTransition(change.getInstant())) {
            long at = change.toEpochSecond() * 1_000_000;
            micros.add(Long.toString(at - 1)).add(Long.toString(at));
        }
        Expression probe = new Expression.Column("probe");
        return session.number("SELECT count(*) FILTER ((" + dialect.print(withTime(comparison, probe))
                        + ") IS DISTINCT FROM ("
                        + dialect.print(withTime(comparison, unoptimized(probe)))
                        + ")) FROM (SELECT make_timestamptz(unnest(CAST(" + Sql.text(micros.toString())
                        + " AS BIGINT[]))) AS probe)")
                > 0;
    }

    private static Expression withTime(Comparison comparison, Expression time) {
        return comparison.expression().replace(part -> Optional.of(time).filter(any -> part.equals(comparison.time())));
    }
}
