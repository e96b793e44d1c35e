package dev.galena.server.audit;

import dev.galena.server.format.JsonObject;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.regex.Pattern;

/** The text of an entry: one line of JSON that starts with its time, event and user. */
final class AuditLine {
    static final int MAX_TEXT_LENGTH = 16_384;

    /** Of a fixed width, so that times compare as text. */
    static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    /** Someone may paste one of Galena's tokens into a statement or a path. */
    private static final Pattern TOKEN = Pattern.compile("galena_[0-9a-f]{32}");

    private AuditLine() {}

    /** All but the time, which is chosen when the entry takes its place in the log. */
    static String body(String event, String user, JsonObject details) {
        JsonObject entry = new JsonObject().put("event", event).put("user", user.equals(AuditLog.NOBODY) ? null : user);
        details.fields().forEach((name, value) -> {
            if (value instanceof String text && text.length() > MAX_TEXT_LENGTH) {
                entry.put(name, text.substring(0, MAX_TEXT_LENGTH)).put("truncated", true);
            } else {
                entry.put(name, value);
            }
        });
        return TOKEN.matcher(entry.toString()).replaceAll("galena_***");
    }

    static String of(Instant time, String body) {
        return "{\"time\":\"" + TIME.format(time) + "\"," + body.substring(1) + "\n";
    }
}
