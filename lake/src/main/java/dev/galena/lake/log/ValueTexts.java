package dev.galena.lake.log;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;

/** Writes the values that logs hold as text that DuckDB casts to their types. */
public final class ValueTexts {
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS", Locale.ROOT);

    private ValueTexts() {}

    public static String date(int days) {
        return unsigned(LocalDate.ofEpochDay(days).toString());
    }

    /** A time since 1970 in some unit. With a zone, it is an instant. */
    public static String timestamp(long ticks, ChronoUnit unit, boolean zoned) {
        return unsigned(TIMESTAMP.format(Instant.EPOCH.plus(ticks, unit).atOffset(ZoneOffset.UTC)))
                + (zoned ? "+00" : "");
    }

    public static String bytes(ByteBuffer value) {
        byte[] bytes = new byte[value.remaining()];
        value.duplicate().get(bytes);
        return HexFormat.of().withPrefix("\\x").formatHex(bytes);
    }

    /** Java writes a plus before a year of five digits. */
    private static String unsigned(String text) {
        return text.startsWith("+") ? text.substring(1) : text;
    }
}
