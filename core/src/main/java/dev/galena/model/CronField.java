package dev.galena.model;

import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The five fields of a cron line, in their order. */
enum CronField {
    MINUTE(0, 59, ""),
    HOUR(0, 23, ""),
    DAY(1, 31, ""),
    MONTH(1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
    /** Both 0 and 7 are Sunday. */
    WEEKDAY(0, 7, "SUN MON TUE WED THU FRI SAT");

    /** The star before a step may be left out. */
    private static final Pattern ITEM = Pattern.compile("(?:\\*|(\\w+)(?:-(\\w+))?|(?=/))(?:/0*(\\d{1,2}))?");

    private final int min;
    private final int max;
    private final String names;

    CronField(int min, int max, String names) {
        this.min = min;
        this.max = max;
        this.names = names;
    }

    /** The values that a field selects. Throws {@link IllegalArgumentException} if it is not valid. */
    BitSet parse(String field) {
        BitSet values = new BitSet();
        for (String item : field.split(",", -1)) {
            Matcher parts = ITEM.matcher(item);
            if (!parts.matches()) {
                throw new IllegalArgumentException(
                        "\"" + item + "\" is not *, a value or a range, with an optional /step");
            }
            int step = parts.group(3) == null ? 1 : Integer.parseInt(parts.group(3));
            int from = parts.group(1) == null ? min : value(parts.group(1));
            boolean toEnd = parts.group(1) == null || parts.group(3) != null;
            int to = parts.group(2) != null ? value(parts.group(2)) : toEnd ? max : from;
            if (this == WEEKDAY && from == max && parts.group(2) == null && toEnd) {
                // A step from Sunday runs through the week.
                from = 0;
            }
            if (this == WEEKDAY && from > to) {
                // Sunday may start a range or end it, however it is written.
                to = to == 0 ? max : to;
                from = from > to && from == max ? 0 : from;
            }
            if (from > to || step == 0) {
                throw new IllegalArgumentException(
                        "\"" + item + (step == 0 ? "\" has a step of 0" : "\" runs backwards; write two ranges"));
            }
            for (int value = from; value <= to; value += step) {
                values.set(this == WEEKDAY ? value % 7 : value);
            }
        }
        return values;
    }

    private int value(String text) {
        int index = List.of(names.split(" ", -1)).indexOf(text.toUpperCase(Locale.ROOT));
        int value = index >= 0 ? min + index : text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
        if (value < min || value > max) {
            throw new IllegalArgumentException("The " + name().toLowerCase(Locale.ROOT) + " is from " + min + " to "
                    + max + ", not \"" + text + "\"");
        }
        return value;
    }
}
