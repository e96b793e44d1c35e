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

/** The settings of one session. Other threads may read a {@link #value}. */
final class SessionSettings {
    private static final int MAX_VALUE_LENGTH = 256;

    private final String user;
    private final Supplier<ZoneId> modelZone;
    private final Map<String, String> initial = new HashMap<>();
    private final Map<String, String> reported = new HashMap<>();
    private volatile State state;
    private List<Object> reportedFor = List.of();

    /** The values that were set for the session, and those that SET LOCAL set for the current transaction. */
    record State(Map<String, String> session, Map<String, String> local) {
        State withoutLocal() {
            return local.isEmpty() ? this : new State(session, Map.of());
        }
    }

    /** What the startup message sets is what RESET returns to. */
    SessionSettings(String user, Supplier<ZoneId> modelZone, Map<String, String> startup) {
        this.user = user;
        this.modelZone = modelZone;
        state = new State(Map.of(), Map.of());
        startup.forEach((name, value) -> SessionSetting.find(name).ifPresent(setting -> set(setting, value, false)));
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
            case SessionSetting.ZONE -> sessionZone().name();
            case SessionSetting.USER -> user;
            default -> chosen(setting.name(), setting.defaultValue());
        };
    }

    private String chosen(String name, String defaultValue) {
        return state.local().getOrDefault(name, state.session().getOrDefault(name, defaultValue));
    }

    ZoneId zone() {
        return sessionZone().id();
    }

    /** The model's, until the client chooses one. */
    private SessionZone sessionZone() {
        String name = chosen(SessionSetting.ZONE, "");
        return name.isEmpty() ? SessionZone.of(modelZone.get()) : SessionZone.parse(name);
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
        if (!setting.accepted().matcher(value).matches() && !value.equalsIgnoreCase(value(setting))) {
            throw new PostgresException(
                    setting.mutable() ? SqlState.INVALID_PARAMETER : SqlState.FIXED_SETTING,
                    setting.name() + " is \"" + value(setting) + "\", and cannot be \"" + value + "\". "
                            + setting.hint());
        }
        store(
                setting,
                setting.name().equals(SessionSetting.ZONE)
                        ? SessionZone.parse(value).name()
                        : value,
                local);
    }

    void reset(SessionSetting setting, boolean local) {
        store(setting, initial.getOrDefault(setting.name(), setting.defaultValue()), local);
    }

    private void store(SessionSetting setting, String value, boolean local) {
        if (setting.mutable()) {
            Map<String, String> session = new HashMap<>(state.session());
            Map<String, String> transaction = new HashMap<>(state.local());
            transaction.remove(setting.name());
            (local ? transaction : session).put(setting.name(), value);
            state = new State(Map.copyOf(session), Map.copyOf(transaction));
        }
    }

    void resetAll() {
        state = new State(Map.copyOf(initial), Map.of());
    }

    /** Tells the client what has changed since it was last told. */
    void report(BackendMessageWriter writer) {
        List<Object> now = List.of(state, modelZone.get());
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
