package dev.galena.source.text;

import dev.galena.sql.Sql;

/** Dates with English month names, such as {@code 13 Jan 2024} or {@code Saturday, January 13th, 2024 9:15 PM}. */
public final class MonthNameDates {
    private static final String MONTH = "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
            + "|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)";
    private static final String WEEKDAY = "(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\\.?,? +";
    private static final String DAY = "\\d\\d?(st|nd|rd|th)?";
    /** Only four digits. With two, the century is unclear, and in {@code 13-Jan-24} so is which number is the day. */
    private static final String YEAR = "\\d{4}";

    private static final String GAP = "[-/., ]";
    private static final String MINUTES = ":[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?";
    /** Recent versions of Java and of browsers put a narrow no-break space before AM and PM. */
    private static final String CLOCK =
            "(([01]?\\d|2[0-3])" + MINUTES + "|(0?[1-9]|1[0-2])" + MINUTES + "[ \u202F]?[ap]m)";

    private static final String OFFSET = "z|utc|gmt|[-+]\\d\\d(:?\\d\\d)?";

    /** A regular expression for such a date, valid in both Java and DuckDB. It also matches days that do not exist. */
    public static final String PATTERN = "(?i:(" + WEEKDAY + ")?("
            + DAY + GAP + "{0,2}" + MONTH + GAP + "{0,3}" + YEAR
            + "|" + MONTH + GAP + "{1,2}" + DAY + GAP + "{1,2}" + YEAR
            + "|" + YEAR + GAP + MONTH + GAP + DAY
            + ")((:|,? +(at )?)" + CLOCK + "( ?(utc|gmt)?(" + OFFSET + "))?)?)";

    private MonthNameDates() {}

    /** SQL for the day of a text in this form; NULL if there is no such day, or no month name. */
    static String day(String text) {
        return "CAST(try_strptime(" + part(text, "(\\d{4})") + " || "
                + part(text, "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)") + " || "
                + part(text, "(?:^|\\D)(\\d\\d?)(?:\\D|$)") + ", '%Y%b%d') AS DATE)";
    }

    /** SQL for the text's offset from UTC, which is empty if it has none. */
    static String offset(String text) {
        return part(text, ":\\d\\d.*?(" + OFFSET + ") *$");
    }

    /** SQL that rewrites such a date as a cast reads it, and leaves any other text as it is. */
    public static String toIso(String text) {
        String written = "TRY_CAST(" + part(text, "\\b(\\d\\d?):") + " AS INTEGER)";
        String hour = "CASE " + part(text, "([ap])m") + " WHEN '' THEN " + written + " WHEN 'a' THEN " + written
                + " % 12 ELSE " + written + " % 12 + 12 END";
        String seconds = "coalesce(nullif(" + part(text, "\\b\\d\\d?:\\d\\d(:[\\d.]+)") + ", ''), ':00')";
        String clock = "' ' || " + hour + " || " + part(text, "\\b\\d\\d?(:\\d\\d)") + " || " + seconds
                + " || regexp_replace(" + offset(text) + ", '^[a-z]+', '+00')";
        return "coalesce(CASE WHEN " + TypeInference.matches(text, PATTERN) + " THEN " + day(text) + " || coalesce("
                + clock + ", '') END, " + text + ")";
    }

    private static String part(String text, String pattern) {
        return "regexp_extract(lower(" + text + "), " + Sql.text(pattern) + ", 1)";
    }
}
