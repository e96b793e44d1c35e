package dev.galena.model.time;

import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** The length of a period. */
public enum Grain {
    HOUR(ChronoUnit.HOURS),
    DAY(ChronoUnit.DAYS),
    MONTH(ChronoUnit.MONTHS);

    private final ChronoUnit unit;

    Grain(ChronoUnit unit) {
        this.unit = unit;
    }

    public ChronoUnit unit() {
        return unit;
    }

    /** Its name in galena.yaml and in SQL. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
