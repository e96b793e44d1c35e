package dev.galena.init;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * What one pass over a table has shown of a column.
 *
 * @param values how many are not NULL
 * @param distinct an estimate in a large table
 */
record ColumnProfile(
        String name, SqlType type, boolean partition, long values, long distinct, Numbers numbers, Texts texts) {
    /**
     * For a numeric column.
     *
     * @param scale the decimals that its values need; {@link #UNFIT} if no usual DECIMAL holds them all
     */
    record Numbers(double least, double greatest, int scale) {
        static final int UNFIT = 99;
    }

    /**
     * For a text column.
     *
     * @param typed how many values are numbers or dates
     * @param nullWords those of the usual words for no value that it holds
     * @param word a value that is none of these
     */
    record Texts(int longest, boolean leadingZeros, long typed, List<String> nullWords, Optional<String> word) {}

    String sql() {
        return Sql.name(name);
    }

    boolean isText() {
        return type.equals(SqlType.VARCHAR);
    }

    boolean isTemporal() {
        return type.equals(SqlType.DATE) || type.isTimestamp();
    }

    /** Data frames write 12 as 12.0 in a column that has gaps. */
    boolean isWhole() {
        return type.isNumber() && numbers.scale() == 0;
    }

    boolean isWithin(double least, double greatest) {
        return type.isNumber() && numbers.least() >= least && numbers.greatest() <= greatest;
    }

    /** A number that its name does not explain may be a code. Fractions seldom are, so they get a mean. */
    ColumnRole role() {
        ColumnRole named = ColumnRole.of(name);
        if (partition && named.isMeasured()) {
            return ColumnRole.CATEGORY;
        }
        return named == ColumnRole.UNKNOWN && type.isNumber() && !isWhole() ? ColumnRole.LEVEL : named;
    }

    boolean isMeasured() {
        return type.isNumber() && role().isMeasured();
    }

    /** Whether it is meant to be measured, but some value is no number. */
    boolean isSpoilt() {
        return isText()
                && role().isMeasured()
                && texts.word()
                        .filter(word -> texts.typed() * 2 >= values || word.matches("\\P{L}*\\d\\P{L}*[A-Z]{0,3}"))
                        .isPresent();
    }
}
