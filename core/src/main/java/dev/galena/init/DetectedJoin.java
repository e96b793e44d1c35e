package dev.galena.init;

import java.util.Optional;

/**
 * A many-to-one join that the data bears out.
 *
 * @param outer the table that has the {@code reference}
 * @param key unique in its {@code table}, or in each snapshot of it
 * @param snapshot the date column of both tables, if the joined one is a snapshot a day
 * @param matched the share of references, NULLs aside, that the table has
 */
record DetectedJoin(
        TableProfile outer,
        ColumnProfile reference,
        TableProfile table,
        ColumnProfile key,
        Optional<String> snapshot,
        double matched) {
    /** One side was read as integers only because none of its keys has a leading zero or a letter. */
    boolean isMixed() {
        return reference.isText() != key.isText();
    }
}
