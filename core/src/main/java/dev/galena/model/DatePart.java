package dev.galena.model;

import dev.galena.model.time.Grain;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * An expression that extracts, truncates or formats a time, and so depends only on the unit of the calendar in which
 * that time falls. For {@code dayofweek(ts)} the unit is the day.
 */
public record DatePart(Expression time, Unit unit) {
    private static final Pattern SPECIFIER = Pattern.compile("%-?(.)");

    /** Finest first, each with the letters of its {@code strftime} specifiers and the names of its parts. */
    public enum Unit {
        SECOND("ScX", "second seconds"),
        MINUTE("M", "minute minutes"),
        HOUR("HIp", "hour hours"),
        // A format may mix weeks with months, and only days divide both.
        DAY("aAwudjUVWGx", "date day days dayofmonth dayofweek dow isodow dayofyear doy dayname weekday"),
        WEEK("", "week weeks weekofyear yearweek isoyear"),
        MONTH("mbB", "month months monthname last_day"),
        QUARTER("", "quarter"),
        YEAR("Yy%", "year years decade century millennium era");

        private final String specifiers;
        private final Pattern parts;

        Unit(String specifiers, String parts) {
            this.specifiers = specifiers;
            this.parts = Pattern.compile(parts.replace(' ', '|'));
        }

        /** Whether each period of a grain lies within one such unit. */
        public boolean contains(Grain grain) {
            return compareTo(valueOf(grain.name())) >= 0;
        }

        private static Optional<Unit> ofPart(String name) {
            return Arrays.stream(values())
                    .filter(unit -> unit.parts.matcher(name).matches())
                    .findFirst();
        }

        private static Optional<Unit> ofFormat(String format) {
            List<Optional<Unit>> units = SPECIFIER
                    .matcher(format)
                    .results()
                    .map(specifier -> Arrays.stream(values())
                            .filter(unit -> unit.specifiers.contains(specifier.group(1)))
                            .findFirst())
                    .toList();
            return units.contains(Optional.<Unit>empty())
                    ? Optional.empty()
                    : Optional.of(units.stream()
                            .flatMap(Optional::stream)
                            .min(Comparator.naturalOrder())
                            .orElse(YEAR));
        }
    }

    /** Absent for any other expression. The expression must be normalized. */
    public static Optional<DatePart> of(Expression expression) {
        if (expression instanceof Expression.Cast cast && cast.type().equals("DATE")) {
            return Optional.of(new DatePart(cast.operand(), Unit.DAY));
        }
        if (!(expression instanceof Expression.Call call)) {
            return Optional.empty();
        }
        List<Expression> arguments = call.arguments();
        if (arguments.size() == 1) {
            return Unit.ofPart(call.name()).map(unit -> new DatePart(arguments.get(0), unit));
        }
        int text = !arguments.isEmpty() && arguments.get(0) instanceof Expression.Literal ? 0 : 1;
        if (arguments.size() != 2 || !(arguments.get(text) instanceof Expression.Literal literal)) {
            return Optional.empty();
        }
        Optional<Unit> unit = switch (call.name()) {
            case "date_trunc", "date_part" -> Unit.ofPart(Sql.fold(literal.text()));
            case "strftime" -> Unit.ofFormat(literal.text());
            default -> Optional.empty();
        };
        return unit.map(found -> new DatePart(arguments.get(1 - text), found));
    }
}
