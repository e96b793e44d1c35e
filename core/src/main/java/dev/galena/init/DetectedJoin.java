package dev.galena.init;

import java.util.Optional;

/**
 * A many-to-one join that was verified against the data.
 *
 * @param outer the table that has the {@code reference}
 * @param key the column that is unique in {@code table}, or in each snapshot of it
 * @param snapshot the date column of both tables, if the joined one has a snapshot for each day
 * @param matched the share of non-NULL references that have a match
 */
record DetectedJoin(
        TableProfile outer,
        ColumnProfile reference,
        TableProfile table,
        ColumnProfile key,
        Optional<String> snapshot,
        double matched) {
    /**
     * Whether one side is text and the other integers. That happens when only one side has keys with a leading zero or
     * a letter.
     */
    boolean hasMixedTypes() {
        return reference.isText() != key.isText();
    }
}
