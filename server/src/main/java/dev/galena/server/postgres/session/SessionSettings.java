package dev.galena.server.postgres.session;

import dev.galena.server.postgres.wire.BackendMessageWriter;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The settings of one session. */
final class SessionSettings {
    private static final int MAX_VALUE_LENGTH = 256;

    private final String user;
    private final Supplier<ZoneId> zone;
    private final Map<String, String> initial = new HashMap<>();
    private final Map<String, String> reported = new HashMap<>();
    private State state;
    private List<Object> reportedFor = List.of();

    /** The values that were set for the session, and those that SET LOCAL set for the current transaction. */
    record State(Map<String, String> session, Map<String, String> local) {
        State withoutLocal() {
            return local.isEmpty() ? this : new State(session, Map.of());
        }
    }

    /** Ignores a time zone in the startup message. JDBC always sends its own, and is then told the model's. */
    SessionSettings(String user, Supplier<ZoneId> zone, Map<String, String> startup) {
        this.user = user;
        this.zone = zone;
        state = new State(Map.of(), Map.of());
        startup.forEach((name, value) -> SessionSetting.find(name)
                .filter(setting -> !setting.name().equals(SessionSetting.ZONE))
                .ifPresent(setting -> set(setting, value, false)));
        initial.putAll(state.session());
    }

    State state() {
        return state;
    }

    void restore(State earlier) {
        state = earlier;
    }

    String value(SessionSetting setting) {
        return switch (setting.name()) {
            case SessionSetting.ZONE -> zone.get().getId();
            case SessionSetting.USER -> user;
            default -> chosen(setting.name(), setting.defaultValue());
        };
    }

    private String chosen(String name, String defaultValue) {
        return state.local().getOrDefault(name, state.session().getOrDefault(name, defaultValue));
    }

    ZoneId zone() {
        return zone.get();
    }

    Map<String, String> all() {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        SessionSetting.ALL.forEach(setting -> all.put(setting.name(), value(setting)));
        return all;
    }

    /** Zero for none. */
    Duration statementTimeout() {
        return SessionSetting.duration(chosen(SessionSetting.TIMEOUT, "0"));
    }

    void set(SessionSetting setting, String value, boolean local) {
        if (value.length() > MAX_VALUE_LENGTH) {
            throw new PostgresException(
                    SqlState.LIMIT_EXCEEDED, "A setting may have " + MAX_VALUE_LENGTH + " characters.");
        }
        if (!setting.accepted().matcher(value).matches()
                && !value.equalsIgnoreCase(value(setting))
                && !(setting.name().equals(SessionSetting.ZONE) && isModelZone(value))) {
            throw new PostgresException(
                    setting.mutable() ? SqlState.INVALID_PARAMETER : SqlState.FIXED_SETTING,
                    setting.name() + " is \"" + value(setting) + "\", and cannot be \"" + value + "\". "
                            + setting.hint());
        }
        if (setting.mutable()) {
            Map<String, String> session = new HashMap<>(state.session());
            Map<String, String> transaction = new HashMap<>(state.local());
            transaction.remove(setting.name());
            (local ? transaction : session).put(setting.name(), value);
            state = new State(Map.copyOf(session), Map.copyOf(transaction));
        }
    }

    /** Accepts only zone names, because PostgreSQL reads an offset such as {@code +08:00} as west of Greenwich. */
    private boolean isModelZone(String name) {
        return ZoneId.getAvailableZoneIds().stream()
                .anyMatch(id -> id.equalsIgnoreCase(name)
                        && ZoneId.of(id).getRules().equals(zone.get().getRules()));
    }

    void reset(SessionSetting setting, boolean local) {
        if (setting.mutable()) {
            set(setting, initial.getOrDefault(setting.name(), setting.defaultValue()), local);
        }
    }

    void resetAll() {
        state = new State(Map.copyOf(initial), Map.of());
    }

    /** Tells the client what has changed since it was last told. */
    void report(BackendMessageWriter writer) {
        List<Object> now = List.of(state, zone.get());
        if (!now.equals(reportedFor)) {
            reportedFor = now;
            all().forEach((name, value) -> {
                if (SessionSetting.REPORTED.contains(name) && !value.equals(reported.put(name, value))) {
                    writer.begin('S').text(name).text(value).end();
                }
            });
        }
    }
}
