package dev.galena.server.postgres.session;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A PostgreSQL setting that Galena supports. Only the time zone may change a query's result, so the others that would
 * are fixed.
 *
 * @param accepted the values that a client may set
 * @param mutable whether a value that is set is stored and shown; if not, each accepted value means the default
 * @param hint added to the error when another value is refused
 */
record SessionSetting(String name, String defaultValue, Pattern accepted, boolean mutable, String hint) {
    static final String ZONE = "TimeZone";
    static final String USER = "session_authorization";
    static final String TIMEOUT = "statement_timeout";
    static final String ISOLATION = "transaction_isolation";
    static final String SERVER_VERSION = "15.0 (Galena)";

    /** The settings that are sent to the client in ParameterStatus messages. */
    static final Set<String> REPORTED = Set.of(
            "application_name",
            "client_encoding",
            "DateStyle",
            "default_transaction_read_only",
            "in_hot_standby",
            "integer_datetimes",
            "IntervalStyle",
            "is_superuser",
            "server_encoding",
            "server_version",
            USER,
            "standard_conforming_strings",
            ZONE);

    private static final Pattern DURATION = Pattern.compile("(\\d{1,10}) ?(ms|s|min|h|)");
    private static final String ISOLATION_HINT = "Each statement sees the data as it then is, which is READ COMMITTED.";

    static final List<SessionSetting> ALL = List.of(
            new SessionSetting(TIMEOUT, "0", DURATION, true, "Give milliseconds, or a time such as '30s'."),
            new SessionSetting("search_path", "public", pattern(".*\\bpublic\\b.*"), true, "All tables are in public."),
            free(ZONE, ""),
            free("application_name", ""),
            free("client_min_messages", "notice"),
            free("extra_float_digits", "1"),
            free("idle_in_transaction_session_timeout", "0"),
            free("jit", "off"),
            free("lock_timeout", "0"),
            free("row_security", "on"),
            free("synchronous_commit", "on"),
            free("work_mem", "4MB"),
            fixed("bytea_output", "hex", "hex", "Bytes are written in hex."),
            fixed(
                    "client_encoding",
                    "UTF8",
                    // PostgreSQL ignores the punctuation in an encoding's name, and asyncpg sends quotes.
                    "\\W*(utf[\\W_]?8|unicode|sql_ascii)\\W*",
                    "Text is UTF-8. For psql, set PGCLIENTENCODING=UTF8."),
            fixed("DateStyle", "ISO, MDY", "iso(, ?(mdy|ymd|dmy))?", "Dates are written and read as ISO 8601."),
            fixed("IntervalStyle", "postgres", "postgres", "Intervals are written in the style postgres."),
            fixed("role", "none", "none", "Log in as the other user."),
            fixed("standard_conforming_strings", "on", "on|true", "Write backslash escapes as E'...'."),
            fixed(ISOLATION, "read committed", "read (un)?committed", ISOLATION_HINT),
            fixed("default_transaction_isolation", "read committed", "read (un)?committed", ISOLATION_HINT),
            fixed("transaction_read_only", "on", ".*", ""),
            fixed("default_transaction_read_only", "on", ".*", ""),
            constant(USER, ""),
            constant("in_hot_standby", "off"),
            constant("integer_datetimes", "on"),
            constant("is_superuser", "off"),
            constant("lc_collate", "C.UTF-8"),
            constant("lc_ctype", "C.UTF-8"),
            constant("max_identifier_length", "63"),
            constant("max_index_keys", "32"),
            constant("server_encoding", "UTF8"),
            constant("server_version", SERVER_VERSION),
            constant("server_version_num", "150000"));

    private static SessionSetting free(String name, String defaultValue) {
        return new SessionSetting(name, defaultValue, pattern(".*"), true, "");
    }

    private static SessionSetting fixed(String name, String defaultValue, String accepted, String hint) {
        return new SessionSetting(name, defaultValue, pattern(accepted), false, hint);
    }

    private static SessionSetting constant(String name, String defaultValue) {
        return fixed(name, defaultValue, "(?!)", "It is a fact about the server.");
    }

    private static Pattern pattern(String accepted) {
        return Pattern.compile(accepted, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    }

    static Optional<SessionSetting> find(String name) {
        return ALL.stream()
                .filter(setting -> Sql.sameName(setting.name(), name))
                .findFirst();
    }

    static SessionSetting named(String name) {
        return find(name)
                .orElseThrow(() -> new PostgresException(
                        SqlState.UNKNOWN_OBJECT,
                        "There is no setting \"" + name + "\". SHOW ALL lists those there are."));
    }

    static Duration duration(String value) {
        Matcher parts = DURATION.matcher(value);
        long count = parts.matches() ? Long.parseLong(parts.group(1)) : 0;
        Duration time = switch (parts.group(2)) {
            case "s" -> Duration.ofSeconds(count);
            case "min" -> Duration.ofMinutes(count);
            case "h" -> Duration.ofHours(count);
            default -> Duration.ofMillis(count);
        };
        return Duration.ofMillis(Math.min(time.toMillis(), Integer.MAX_VALUE));
    }
}
