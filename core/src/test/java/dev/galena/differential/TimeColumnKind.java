package dev.galena.differential;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The ways in which a fact table holds its time. The column is always {@code t}. */
enum TimeColumnKind {
    DATE("DATE", "", "yyyy-MM-dd", "f.t"),
    TIMESTAMPTZ("TIMESTAMPTZ", "", "yyyy-MM-dd HH:mm:ss", "f.t"),
    TEXT("VARCHAR", "%Y-%m-%d", "yyyy-MM-dd", "TRY_CAST(f.t AS DATE)"),
    TIMESTAMP("TIMESTAMP", "", "yyyy-MM-dd HH:mm:ss", "f.t"),
    PARTS("", "", "yyyy-MM-dd", "f.t"),
    INTEGER("INTEGER", "%Y%m%d", "yyyyMMdd", "try_strptime(CAST(f.t AS VARCHAR), '%Y%m%d')"),
    INTEGER_HOURS("BIGINT", "%Y%m%d%H", "yyyyMMddHH", "try_strptime(CAST(f.t AS VARCHAR), '%Y%m%d%H')"),
    DAY_FIRST_TEXT("VARCHAR", "%d.%m.%Y", "dd.MM.yyyy", "try_strptime(f.t, '%d.%m.%Y')"),
    TEXT_SECONDS("VARCHAR", "%Y-%m-%d %H:%M:%S", "yyyy-MM-dd HH:mm:ss", "try_strptime(f.t, '%Y-%m-%d %H:%M:%S')"),
    DATE_OF_TIMESTAMP("", "", "yyyy-MM-dd", "f.t");

    private final String type;
    private final String strftime;
    private final String pattern;
    private final String temporal;

    TimeColumnKind(String type, String strftime, String pattern, String temporal) {
        this.type = type;
        this.strftime = strftime;
        this.pattern = pattern;
        this.temporal = temporal;
    }

    /** SQL for its value as a date or timestamp. */
    String temporal() {
        return temporal;
    }

    boolean hasHours() {
        return pattern.contains("HH");
    }

    /** Whether it is finer than any grain, so that cuboids cannot keep it whole. */
    boolean isInstant() {
        return pattern.contains("ss");
    }

    boolean canNameFolders() {
        return !isInstant() && this != DATE_OF_TIMESTAMP;
    }

    Optional<String> format() {
        return strftime.isEmpty() ? Optional.empty() : Optional.of(pattern);
    }

    Optional<String> computed() {
        return type.isEmpty()
                ? Optional.of(this == PARTS ? "make_date(y, m, d)" : "CAST(ts AS DATE)")
                : Optional.empty();
    }

    /** The stored columns and their types. */
    Map<String, String> columns() {
        if (this == PARTS) {
            return new TreeMap<>(Map.of("y", "INTEGER", "m", "INTEGER", "d", "INTEGER"));
        }
        return type.isEmpty() ? Map.of() : Map.of("t", type);
    }

    /** A stored column's value, from a row's {@code moment}. Some undated rows hold what no format can read. */
    String stored(String column) {
        if (this == PARTS) {
            return Map.of("y", "year", "m", "month", "d", "day").get(column) + "(moment)";
        }
        return strftime.isEmpty()
                ? "moment"
                : "coalesce(strftime(moment, '" + strftime + "'), CASE WHEN id % 2 = 0 THEN '99' END)";
    }

    /** A constant to compare with {@code t}, or with {@link #temporal} if this is an instant. */
    String literal(LocalDateTime time) {
        String text = DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(time);
        return type.contains("INT") ? text : "'" + text + "'";
    }
}
