package dev.galena.server.audit;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;

/** Which entries of the audit log to read: the newest {@code limit} of those that match. */
public record AuditFilter(Optional<String> user, Optional<String> event, Optional<Instant> before, int limit) {
    public static final List<String> EVENTS = AuditCategory.allEvents();
    public static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1_000;

    public AuditFilter {
        if (event.isPresent() && !EVENTS.contains(event.get())) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "There is no event \"" + event.get() + "\"." + NameSuggestions.didYouMean(event.get(), EVENTS));
        }
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Ask for 1 to " + MAX_LIMIT + " entries, and for older ones by the time of the oldest.");
        }
    }

    public static Instant parseTime(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException malformed) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "\"" + text + "\" is not a time such as 2024-01-31T08:00:00Z.",
                    malformed);
        }
    }
}
