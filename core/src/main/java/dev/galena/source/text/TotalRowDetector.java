package dev.galena.source.text;

import dev.galena.sql.Sql;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells a report's rows of totals from its data. Pass it each row of one file, in order. */
final class TotalRowDetector {
    private static final String LABELS = "totals?|grandtotal|sub-?total|summe|gesamt(?:summe|ergebnis)?|[合总總小][计計]";
    /** The words that a spreadsheet writes after a group's name in a subtotal, as in {@code Oslo Total}. */
    private static final String ENDINGS = "total|ergebnis|汇总|[合小][计計]";

    private static final String PADDING = "[ \t\u00A0\u3000\uFEFF:：]";
    private static final Pattern PADS = Pattern.compile(PADDING);
    private static final Pattern LABEL = Pattern.compile(LABELS);
    private static final Pattern GROUP_LABEL = Pattern.compile("(.+)(?:" + ENDINGS + ")");
    private static final Pattern NUMBER = Pattern.compile("[^\\p{L}\\d]*\\d[^\\p{L}]*");
    private static final int LONGEST_FIELD = 100;
    private static final int FEWEST_TERMS = 2;

    /** The sum of each column so far, read with a decimal point and with a decimal comma. */
    private final double[] pointSums;

    private final double[] commaSums;
    private final int[] terms;
    private List<String> previous = List.of();

    enum Kind {
        DATA,
        /** Has a label such as {@code Total}, which could also be a name. */
        LABELLED,
        /** Has a label, and holds a sum of the rows above or closes their group. */
        CONFIRMED,
        /** Holds only sums of the rows above. That may be chance, unless it is the last row. */
        UNLABELLED
    }

    TotalRowDetector(int width) {
        pointSums = new double[width];
        commaSums = new double[width];
        terms = new int[width];
    }

    /** SQL for whether a text may be a label of totals. */
    static String mayBeLabel(String value) {
        return "regexp_full_match(regexp_replace(lower(" + value + "), " + Sql.text(PADDING) + ", '', 'g'), "
                + Sql.text(LABELS + "|.+(?:" + ENDINGS + ")") + ")";
    }

    Kind classify(CsvRow row) {
        List<String> fields = row.fields();
        int[] filled = IntStream.range(0, Math.min(fields.size(), terms.length))
                .filter(column -> !fields.get(column).isBlank())
                .toArray();
        Kind kind = filled.length == 0 ? Kind.DATA : kindOf(fields, filled);
        if (kind == Kind.DATA || kind == Kind.UNLABELLED) {
            previous = fields;
            for (int column : filled) {
                add(column, fields.get(column));
            }
        }
        return kind;
    }

    private Kind kindOf(List<String> fields, int[] filled) {
        int first = filled[0];
        String label = normalize(fields.get(first));
        if (LABEL.matcher(label).matches()
                && fields.stream().flatMapToInt(String::chars).anyMatch(Character::isDigit)) {
            return IntStream.of(filled).anyMatch(column -> isSum(column, fields.get(column)))
                    ? Kind.CONFIRMED
                    : Kind.LABELLED;
        }
        Matcher group = GROUP_LABEL.matcher(label);
        if (filled.length > 1
                && filled.length < terms.length
                && first < previous.size()
                && group.matches()
                && group.group(1).equals(normalize(previous.get(first)))
                && IntStream.of(filled).skip(1).allMatch(column -> isNumber(fields.get(column)))
                && IntStream.range(0, Math.min(previous.size(), fields.size()))
                        .anyMatch(column -> fields.get(column).isBlank()
                                && !previous.get(column).isBlank())) {
            return Kind.CONFIRMED;
        }
        return first > 0 && IntStream.of(filled).allMatch(column -> isSum(column, fields.get(column)))
                ? Kind.UNLABELLED
                : Kind.DATA;
    }

    private static String normalize(String field) {
        return field.length() > LONGEST_FIELD
                ? ""
                : PADS.matcher(field).replaceAll("").toLowerCase(Locale.ROOT);
    }

    private void add(int column, String field) {
        if (isNumber(field) && value(field, '.') != 0) {
            pointSums[column] += value(field, '.');
            commaSums[column] += value(field, ',');
            terms[column]++;
        }
    }

    private boolean isSum(int column, String field) {
        return terms[column] >= FEWEST_TERMS
                && isNumber(field)
                && (isNear(value(field, '.'), pointSums[column]) || isNear(value(field, ','), commaSums[column]));
    }

    private static boolean isNear(double written, double sum) {
        return Math.abs(written - sum) < Math.abs(sum) * 1e-6;
    }

    private static boolean isNumber(String field) {
        return field.length() <= LONGEST_FIELD && NUMBER.matcher(field).matches();
    }

    /** Parses a number, ignoring currency signs and the marks that group thousands. */
    private static double value(String field, char decimalMark) {
        double digits = 0;
        double scale = 0;
        int sign = 1;
        for (int index = 0; index < field.length(); index++) {
            char next = field.charAt(index);
            if (next >= '0' && next <= '9') {
                digits = digits * 10 + (next - '0');
                scale *= 10;
            } else if (next == decimalMark) {
                scale = 1;
            } else if (next == '-' || next == '(') {
                sign = -1;
            }
        }
        return sign * digits / Math.max(1, scale);
    }
}
