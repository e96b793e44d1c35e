package dev.galena.query.rewrite;

import dev.galena.model.TimeAxis;
import dev.galena.sql.Expression;
import java.util.List;
import java.util.stream.Stream;

/**
 * What must hold in a period for some expressions of the timestamp to be constant in it. A cuboid's time key can then
 * stand for the timestamp. All expressions here are over {@link #TIME}.
 *
 * <p>Over a span of time in which no shift changes, each value that is equal at both ends is equal throughout.
 *
 * @param values the expressions that must not change within the period
 * @param shifts the conversions that keep the order of times only for as long as they move each by the same distance
 */
public record TimeSteps(List<Expression> values, List<Shift> shifts) {
    public static final Expression.Column TIME = new Expression.Column("time");
    public static final TimeSteps NONE = new TimeSteps(List.of(), List.of());

    /** A change of zone or an added interval: its input, and how far it moves that. Both are in microseconds. */
    public record Shift(Expression input, Expression distance) {}

    public boolean isEmpty() {
        return values.isEmpty();
    }

    TimeSteps and(TimeSteps other) {
        return new TimeSteps(
                Stream.concat(values.stream(), other.values.stream()).distinct().toList(),
                Stream.concat(shifts.stream(), other.shifts.stream()).distinct().toList());
    }

    /** The values over a source row. Rows that agree in them agree in the expressions that the steps were found in. */
    public List<Expression> valuesOverRows(TimeAxis time) {
        return values.stream()
                .map(value -> value.replaceColumns(column -> time.instant().orElseThrow()))
                .toList();
    }
}
