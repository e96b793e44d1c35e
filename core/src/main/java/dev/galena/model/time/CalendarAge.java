package dev.galena.model.time;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A length of calendar time, such as {@code 180d}. */
public record CalendarAge(int amount, ChronoUnit unit) {
    /** What {@link #parse} takes, for error messages. */
    public static final String FORM = "an age from 1h to 1000y in h, d, w, mo or y, such as 180d";

    private static final Pattern TEXT = Pattern.compile("(\\d{1,7})\\s*(h|d|w|mo|y)");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "h",
            ChronoUnit.HOURS,
            "d",
            ChronoUnit.DAYS,
            "w",
            ChronoUnit.WEEKS,
            "mo",
            ChronoUnit.MONTHS,
            "y",
            ChronoUnit.YEARS);

    /** Absent unless the text has the {@link #FORM}. */
    public static Optional<CalendarAge> parse(String text) {
        return Optional.of(TEXT.matcher(text.strip().toLowerCase(Locale.ROOT)))
                .filter(Matcher::matches)
                .map(parts -> new CalendarAge(
                        Integer.parseInt(parts.group(1)), Objects.requireNonNull(UNITS.get(parts.group(2)))))
                .filter(age -> age.amount > 0
                        && age.unit.getDuration().multipliedBy(age.amount).compareTo(ChronoUnit.MILLENNIA.getDuration())
                                <= 0);
    }

    /** No such length of the calendar is longer than this. */
    Duration longest() {
        Duration one = switch (unit) {
            case YEARS -> Duration.ofDays(366);
            case MONTHS -> Duration.ofDays(31);
            default -> unit.getDuration();
        };
        return one.multipliedBy(amount);
    }

    /** Whether it is always a whole number of periods. */
    public boolean isMultipleOf(Grain grain) {
        return unit.compareTo(grain.unit()) >= 0 || (grain == Grain.DAY && amount % 24 == 0);
    }

    /** As galena.yaml has it. */
    public String text() {
        return amount
                + (unit == ChronoUnit.MONTHS
                        ? "mo"
                        : unit.name().substring(0, 1).toLowerCase(Locale.ROOT));
    }
}
