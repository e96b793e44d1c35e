package dev.galena.server.audit;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A kind of entry. Each has its own files and its own share of the disk, so a flood of one evicts no other. */
enum AuditCategory {
    STATEMENTS("statement"),
    LOGINS("login", "logout"),
    REFUSALS("refusal"),
    FAILED_LOGINS("refusal"),
    JOBS("job_submitted", "job_cancelled", "job_retried", "job_removed"),
    TOKENS("token_created", "token_revoked"),
    CHANGES(
            "user_added",
            "user_removed",
            "password_changed",
            "role_changed",
            "groups_changed",
            "model_changed",
            "model_refused");

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> events;

    AuditCategory(String... events) {
        this.events = List.of(events);
    }

    static AuditCategory of(String event) {
        for (AuditCategory category : values()) {
            if (category.holds(event)) {
                return category;
            }
        }
        throw new IllegalArgumentException(event);
    }

    static List<String> allEvents() {
        return Stream.of(values())
                .flatMap(category -> category.events.stream())
                .distinct()
                .toList();
    }

    boolean holds(String event) {
        return events.contains(event);
    }

    String fileName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
