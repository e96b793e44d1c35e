package dev.galena.server.postgres.wire;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Finds PostgreSQL's SQLSTATE for a failed query. It has to read the message, because DuckDB gives its errors no code.
 * The patterns match from the start, so that a value which the message quotes cannot decide the result.
 */
final class ErrorClassifier {
    /** The first that matches wins. */
    private static final List<Rule> RULES = List.of(
            value(SqlState.DIVISION_BY_ZERO, "Division by zero"),
            value(SqlState.TOO_MANY_ROWS, "More than one row returned by a subquery"),
            value(SqlState.TIME_OVERFLOW, "(date|time|timestamp)( field value)? out of range"),
            value(SqlState.INVALID_TIME, "invalid \\w+ field format|The text is not a time|Could not parse string"),
            value(SqlState.INVALID_TIME, "Could not convert string '.*' to INTERVAL"),
            value(SqlState.OUT_OF_RANGE, "Overflow |The value is out of range|Could not cast value"),
            value(SqlState.OUT_OF_RANGE, "(Type \\w+ with|Casting) value .* out of range"),
            value(
                    SqlState.OUT_OF_RANGE,
                    "Could not convert string ['\"] *[+-]?\\d+(\\.\\d*)? *['\"] to (U?INT|DECIMAL)"),
            value(SqlState.INVALID_TEXT, "Could not convert string|Malformed JSON|(The text|\".*\") is not a valid"),
            value(SqlState.INVALID_LOGARITHM, "A logarithm needs"),
            value(SqlState.INVALID_POWER, "A negative number has no square root|This power is undefined"),
            query(SqlState.AMBIGUOUS_COLUMN, "Ambiguous reference to column|Two columns are named"),
            query(SqlState.GROUPING_ERROR, "column .* must appear in the GROUP BY|[\\w ]+ cannot contain aggregates"),
            query(SqlState.GROUPING_ERROR, "aggregate function calls cannot be nested"),
            query(SqlState.UNKNOWN_FUNCTION, "No function matches|Cannot compare values of type"));

    private record Rule(ErrorCode code, Pattern start, SqlState state) {}

    private ErrorClassifier() {}

    static SqlState stateOf(GalenaException fault) {
        return RULES.stream()
                .filter(rule -> rule.code() == fault.code()
                        && rule.start().matcher(fault.getMessage()).lookingAt())
                .map(Rule::state)
                .findFirst()
                .orElseGet(() -> SqlState.of(fault.code()));
    }

    private static Rule value(SqlState state, String start) {
        return new Rule(ErrorCode.INVALID_VALUE, Pattern.compile(start, Pattern.CASE_INSENSITIVE), state);
    }

    private static Rule query(SqlState state, String start) {
        return new Rule(ErrorCode.INVALID_QUERY, Pattern.compile(start, Pattern.CASE_INSENSITIVE), state);
    }
}
