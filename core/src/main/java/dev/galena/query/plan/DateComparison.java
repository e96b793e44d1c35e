package dev.galena.query.plan;

import dev.galena.model.TimeAxis;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimePoint;
import dev.galena.sql.Expression;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A comparison of a cube's DATE or TIMESTAMP with a plain date or time, which is the usual condition on time. Java
 * evaluates it, since asking DuckDB about each new literal would take longer than a query in memory.
 */
record DateComparison(Operator operator, LocalDateTime bound) {
    private static final Pattern PLAIN =
            Pattern.compile("(?!0000)\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?)?");
    private static final Set<Operator> OPERATORS =
            Set.of(Operator.LESS, Operator.LESS_OR_EQUAL, Operator.GREATER, Operator.GREATER_OR_EQUAL);
    private static final int DATE_LENGTH = 10;

    /** The least and greatest time of some of a period's rows. */
    record Span(int period, LocalDateTime least, LocalDateTime greatest) {}

    /** Absent for any other condition. */
    static Optional<DateComparison> of(Expression condition, TimeAxis time) {
        SqlType type = time.keys().get(0).type();
        if (!(condition instanceof Expression.Operation test)
                || !OPERATORS.contains(test.operator())
                || !(type.equals(SqlType.DATE) || type.equals(SqlType.TIMESTAMP))
                || !test.operand(0)
                        .equals(time.instant().orElse(time.keys().get(0).expression()))) {
            return Optional.empty();
        }
        Expression constant = test.operand(1);
        String constantType = type.name();
        if (constant instanceof Expression.Cast cast && cast.modifiers().isEmpty()) {
            constant = cast.operand();
            constantType = cast.type().toUpperCase(Locale.ROOT);
        }
        return constant instanceof Expression.Literal literal
                        && literal.kind().equals("STRING")
                        && (constantType.equals("TIMESTAMP")
                                || (constantType.equals("DATE")
                                        && literal.text().length() == DATE_LENGTH))
                ? parse(literal.text()).map(bound -> new DateComparison(test.operator(), bound))
                : Optional.empty();
    }

    /** The spans of all dated rows; absent if a time is not plain, as infinity is not. */
    static Optional<List<Span>> spans(TimeAxis time, Map<Integer, List<TimePoint>> byPeriod) {
        List<Span> spans = new ArrayList<>();
        for (Map.Entry<Integer, List<TimePoint>> period : byPeriod.entrySet()) {
            for (TimePoint point : period.getValue()) {
                Optional<String> least = time.instant().isPresent()
                        ? point.least()
                        : point.keys().get(0);
                Optional<LocalDateTime> from = least.flatMap(DateComparison::parse);
                Optional<LocalDateTime> to =
                        time.instant().isPresent() ? point.greatest().flatMap(DateComparison::parse) : from;
                if (from.isPresent() && to.isPresent()) {
                    spans.add(new Span(period.getKey(), from.get(), to.get()));
                } else if (least.isPresent() || period.getValue().size() > 1) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(spans);
    }

    private static Optional<LocalDateTime> parse(String text) {
        try {
            return PLAIN.matcher(text).matches()
                    ? Optional.of(LocalDateTime.parse(
                            text.length() == DATE_LENGTH ? text + "T00:00" : text.replace(' ', 'T')))
                    : Optional.empty();
        } catch (DateTimeException noSuchDay) {
            return Optional.empty();
        }
    }

    /** @param decidedByKeys whether cuboids store the compared value itself */
    PeriodSelector.Selection select(List<Span> spans, boolean decidedByKeys) {
        List<Integer> some = new ArrayList<>();
        List<Integer> notAll = new ArrayList<>();
        for (Span span : spans) {
            boolean first = passes(span.least());
            boolean last = passes(span.greatest());
            if (first || last) {
                some.add(span.period());
            }
            if (!first || !last) {
                notAll.add(span.period());
            }
        }
        PeriodSet any = PeriodSet.of(some);
        PeriodSet whole = any.minus(PeriodSet.of(notAll));
        return new PeriodSelector.Selection(any, decidedByKeys ? any : whole, whole);
    }

    private boolean passes(LocalDateTime time) {
        int order = time.compareTo(bound);
        return order == 0
                ? operator == Operator.LESS_OR_EQUAL || operator == Operator.GREATER_OR_EQUAL
                : (order < 0) == (operator == Operator.LESS || operator == Operator.LESS_OR_EQUAL);
    }
}
