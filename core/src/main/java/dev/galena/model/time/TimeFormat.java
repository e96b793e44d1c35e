package dev.galena.model.time;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A pattern such as {@code yyyy-MM-dd}, translated for DuckDB.
 *
 * @param finest the smallest unit that it shows
 */
public record TimeFormat(String strptime, ChronoUnit finest) {
    private static final Pattern TOKEN = Pattern.compile("'([^']*)'|([A-Za-z])\\2*|.");
    private static final Map<String, TimeFormat> FIELDS = Map.ofEntries(
            field("yyyy", "%Y", ChronoUnit.YEARS),
            field("yy", "%y", ChronoUnit.YEARS),
            field("MMMM", "%B", ChronoUnit.MONTHS),
            field("MMM", "%b", ChronoUnit.MONTHS),
            field("MM", "%m", ChronoUnit.MONTHS),
            field("M", "%m", ChronoUnit.MONTHS),
            field("dd", "%d", ChronoUnit.DAYS),
            field("d", "%d", ChronoUnit.DAYS),
            field("HH", "%H", ChronoUnit.HOURS),
            field("H", "%H", ChronoUnit.HOURS),
            field("mm", "%M", ChronoUnit.MINUTES),
            field("ss", "%S", ChronoUnit.SECONDS),
            field("SSS", "%g", ChronoUnit.MILLIS),
            field("SSSSSS", "%f", ChronoUnit.MICROS));

    private static Map.Entry<String, TimeFormat> field(String letters, String specifier, ChronoUnit unit) {
        return Map.entry(letters, new TimeFormat(specifier, unit));
    }

    /** Fails with {@code INVALID_VALUE} if the pattern has an unknown field, or lacks the year or the month. */
    public static TimeFormat parse(String pattern) {
        StringBuilder strptime = new StringBuilder();
        EnumSet<ChronoUnit> units = EnumSet.noneOf(ChronoUnit.class);
        Matcher token = TOKEN.matcher(pattern);
        while (token.find()) {
            if (token.group(2) == null) {
                strptime.append(Objects.requireNonNullElse(token.group(1), token.group())
                        .replace("%", "%%"));
                continue;
            }
            TimeFormat field = FIELDS.get(token.group());
            if (field == null) {
                throw invalid(pattern, "has the unknown field \"" + token.group() + "\"");
            }
            strptime.append(field.strptime);
            units.add(field.finest);
        }
        if (!units.contains(ChronoUnit.YEARS) || !units.contains(ChronoUnit.MONTHS)) {
            throw invalid(pattern, "needs a year and a month");
        }
        return new TimeFormat(strptime.toString(), Collections.min(units));
    }

    private static GalenaException invalid(String pattern, String problem) {
        return new GalenaException(
                ErrorCode.INVALID_VALUE,
                "The format \"" + pattern + "\" " + problem
                        + ". Write yyyy, MM (month), dd, HH, mm (minute) and ss, with other letters in single quotes.");
    }
}
