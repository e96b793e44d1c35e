package dev.galena.source.text;

import java.util.regex.Pattern;

/**
 * What a field near the top of a CSV file looks like. It serves only to tell headings from data; {@link TypeInference}
 * decides the columns' types.
 */
enum FieldKind {
    BLANK,
    /** Such as {@code n/a}. */
    NULL_WORD,
    NUMBER,
    DATE_OR_TIME,
    TEXT;

    private static final Pattern DIGITS = Pattern.compile("-?\\d[-\\d.,/: T]*");
    private static final Pattern DATE_MARKS = Pattern.compile("\\d[-/:]\\d|\\.\\d\\d?\\.");
    private static final Pattern NAMED_DATE = Pattern.compile(MonthNameDates.PATTERN);
    private static final Pattern NULL_WORDS = Pattern.compile("(?i)#?n/?a|nan|null|none|\\\\N|-+|\\?");
    private static final Pattern AMOUNT = Pattern.compile("[^\\p{L}\\d]*+\\d\\P{L}*+([eE][-+]?\\d+)?");

    /** Whether it is text, and no number in a rarer form such as {@code 1e-05}, {@code +5} or {@code (5.25)}. */
    static boolean isWord(String field) {
        return of(field) == TEXT && !AMOUNT.matcher(field.strip()).matches();
    }

    static FieldKind of(String field) {
        String text = field.strip();
        if (text.isEmpty()) {
            return BLANK;
        }
        if (DIGITS.matcher(text).matches()) {
            return DATE_MARKS.matcher(text).find() ? DATE_OR_TIME : NUMBER;
        }
        if (NAMED_DATE.matcher(text).matches()) {
            return DATE_OR_TIME;
        }
        return NULL_WORDS.matcher(text).matches() ? NULL_WORD : TEXT;
    }

    /** Whether it is a number, date or time, which a heading seldom is. */
    boolean isValue() {
        return this == NUMBER || this == DATE_OR_TIME;
    }
}
