package dev.galena.server.postgres.session;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Sql;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A value of the setting {@code TimeZone}.
 *
 * @param name as PostgreSQL shows it. Parsing that gives the same zone again.
 */
record SessionZone(String name, ZoneId id) {
    private static final int SECONDS_PER_HOUR = 3600;
    private static final Map<String, SessionZone> NAMED = named();
    private static final String NUMBER = "[+-]?(?:\\d+\\.?\\d*|\\.\\d+)";
    private static final Pattern HOURS = Pattern.compile("\\s*" + NUMBER + "(e[+-]?\\d)?");
    private static final Pattern POSIX =
            Pattern.compile("(?:[a-z]*|<[^>]*>)([+-]?)(\\d{1,3})(?::([0-5]?\\d)(?::([0-5]?\\d))?)?");
    private static final Pattern INTERVAL = Pattern.compile("interval *'([^']*)' *(hour|hour to minute|)");
    private static final Pattern CLOCK = Pattern.compile("([+-]?)(\\d{1,3}):([0-5]?\\d)(?::([0-5]?\\d))?");
    private static final Pattern QUANTITY =
            Pattern.compile("\\G *(" + NUMBER + ") *(?:(h|hrs?|hours?)|(m|mins?|minutes?)|s|secs?|seconds?)(?![a-z])");

    static SessionZone of(ZoneId id) {
        return new SessionZone(id.getId(), id);
    }

    /** A number or an interval counts east of Greenwich, and an offset in POSIX's form counts west. */
    static SessionZone parse(String written) {
        String text = Sql.fold(written);
        if (NAMED.containsKey(text)) {
            return NAMED.get(text);
        }
        if (HOURS.matcher(text).matches()) {
            return east((long) (Double.parseDouble(text) * SECONDS_PER_HOUR), written);
        }
        Matcher interval = INTERVAL.matcher(text);
        if (interval.matches()) {
            return east(intervalSeconds(interval.group(1).strip(), interval.group(2), written), written);
        }
        Matcher posix = POSIX.matcher(text);
        if (posix.matches()) {
            return new SessionZone(written.toUpperCase(Locale.ROOT), offset(-clockSeconds(posix), written));
        }
        throw invalid(written);
    }

    private static Map<String, SessionZone> named() {
        Map<String, SessionZone> zones = new HashMap<>();
        for (String name : ZoneId.getAvailableZoneIds()) {
            // Only Java has the zones of System V.
            if (!name.startsWith("SystemV/")) {
                zones.put(Sql.fold(name), of(ZoneId.of(name)));
            }
        }
        // Java lacks these names of the time zone database.
        Map.of("EST", "-05:00", "MST", "-07:00", "HST", "-10:00", "ROC", "Asia/Taipei")
                .forEach((name, id) -> zones.put(Sql.fold(name), new SessionZone(name, ZoneId.of(id))));
        return Map.copyOf(zones);
    }

    /** {@code fields} gives a bare number its unit, and cuts off what is finer. */
    private static long intervalSeconds(String text, String fields, String written) {
        int unit = fields.isEmpty() ? 1 : fields.equals("hour") ? SECONDS_PER_HOUR : 60;
        Matcher clock = CLOCK.matcher(text);
        double seconds = 0;
        if (clock.matches()) {
            seconds = clockSeconds(clock);
        } else if (text.matches(NUMBER)) {
            seconds = Double.parseDouble(text) * unit;
        } else {
            Matcher quantity = QUANTITY.matcher(text);
            do {
                if (!quantity.find()) {
                    throw invalid(written);
                }
                seconds += Double.parseDouble(quantity.group(1))
                        * (quantity.group(2) != null ? SECONDS_PER_HOUR : quantity.group(3) != null ? 60 : 1);
            } while (quantity.end() < text.length());
        }
        return Math.round(seconds * 1000) / 1000 / unit * unit;
    }

    /** The groups are a sign, hours, minutes and seconds. */
    private static long clockSeconds(Matcher parts) {
        long seconds = 0;
        for (int group = 2; group <= 4; group++) {
            seconds = seconds * 60 + (parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group)));
        }
        return parts.group(1).equals("-") ? -seconds : seconds;
    }

    private static SessionZone east(long seconds, String written) {
        ZoneOffset offset = offset(seconds, written);
        String clock = seconds == 0 ? "00" : offset.getId().substring(1).replaceFirst(":00$", "");
        return new SessionZone(seconds < 0 ? "<-" + clock + ">+" + clock : "<+" + clock + ">-" + clock, offset);
    }

    private static ZoneOffset offset(long seconds, String written) {
        if (seconds < ZoneOffset.MIN.getTotalSeconds() || seconds > ZoneOffset.MAX.getTotalSeconds()) {
            throw invalid(written);
        }
        return ZoneOffset.ofTotalSeconds((int) seconds);
    }

    private static PostgresException invalid(String written) {
        return new PostgresException(
                SqlState.INVALID_PARAMETER,
                "TimeZone cannot be \"" + written
                        + "\". Name a region, such as 'Europe/Paris', or give a fixed offset of up to 18 hours.");
    }
}
