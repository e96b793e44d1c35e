package dev.galena.source.file;

/** How a column of one file writes its numbers or dates. The constants' names are stored. */
public enum ValueNotation {
    /** As a cast reads them. */
    PLAIN,
    /** 1,234.5 or 1'234.5 */
    GROUPED,
    /** 1.234,5 */
    DECIMAL_COMMA,
    /** Text that is not all numbers, in a table whose decimal mark is the comma. */
    TEXT_WITH_DECIMAL_COMMA,
    /** 1,234, where the mark may start decimals or group thousands. */
    UNCLEAR_NUMBER,
    DAY_FIRST,
    MONTH_FIRST,
    /** 01/02/2024, or dates in several orders. */
    UNCLEAR_DATE,
    /** 13 Jan 2024, perhaps among ISO dates. */
    MONTH_NAME,
    /** The same, in a table whose decimal mark is the comma. */
    MONTH_NAME_WITH_DECIMAL_COMMA,
    DATE_FORMAT,
    TIMESTAMP_FORMAT,
    /** Parquet's INT96, in which Spark and Hive write an instant as its time in UTC. */
    UTC_CLOCK;

    public boolean hasMonthNames() {
        return this == MONTH_NAME || this == MONTH_NAME_WITH_DECIMAL_COMMA;
    }

    /**
     * Its name in stored digests. Dates with month names were once read as text, so they keep the name that text has.
     */
    public String digestName() {
        if (this == MONTH_NAME) {
            return PLAIN.name();
        }
        return this == MONTH_NAME_WITH_DECIMAL_COMMA ? TEXT_WITH_DECIMAL_COMMA.name() : name();
    }
}
