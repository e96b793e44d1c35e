package dev.galena.query.postgres;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A time zone, and the expressions that convert to and from its local time. DuckDB itself runs in the model's zone. */
final class Zone {
    private static final Pattern POSIX_OFFSET =
            Pattern.compile("(?:[a-z]{3,}|<[^>]+>)?([+-]?)(\\d{1,2})(?::(\\d\\d))?");
    /** PostgreSQL reads these as fixed offsets, in hours, even where a region has the same name. */
    private static final Map<String, Integer> ABBREVIATIONS = Map.ofEntries(
            Map.entry("utc", 0),
            Map.entry("gmt", 0),
            Map.entry("z", 0),
            Map.entry("zulu", 0),
            Map.entry("wet", 0),
            Map.entry("bst", 1),
            Map.entry("cet", 1),
            Map.entry("cest", 2),
            Map.entry("eet", 2),
            Map.entry("eest", 3),
            Map.entry("jst", 9),
            Map.entry("kst", 9),
            Map.entry("edt", -4),
            Map.entry("est", -5),
            Map.entry("cdt", -5),
            Map.entry("cst", -6),
            Map.entry("mdt", -6),
            Map.entry("mst", -7),
            Map.entry("pdt", -7),
            Map.entry("pst", -8));

    private final ZoneId id;
    private final boolean isModelZone;
    private final ExpressionBuilder builder;

    Zone(ZoneId id, ZoneId model, ExpressionBuilder builder) {
        this(id, id.getRules().equals(model.getRules()), builder);
    }

    private Zone(ZoneId id, boolean isModelZone, ExpressionBuilder builder) {
        this.id = id.normalized();
        this.isModelZone = isModelZone;
        this.builder = builder;
    }

    /** The zone that AT TIME ZONE names. An offset counts hours west of Greenwich. */
    Zone named(String name) {
        String folded = Sql.fold(name);
        Integer hours = ABBREVIATIONS.get(folded);
        Matcher offset = POSIX_OFFSET.matcher(folded);
        Optional<ZoneId> found;
        if (hours != null) {
            found = Optional.of(ZoneOffset.ofHours(hours));
        } else if (offset.matches()) {
            int minutes = Integer.parseInt(offset.group(2)) * 60
                    + (offset.group(3) == null ? 0 : Integer.parseInt(offset.group(3)));
            found = minutes > 18 * 60
                    ? Optional.empty()
                    : Optional.of(ZoneOffset.ofTotalSeconds((offset.group(1).equals("-") ? 60 : -60) * minutes));
        } else {
            found = ZoneId.getAvailableZoneIds().stream()
                    .filter(known -> known.contains("/") && known.equalsIgnoreCase(name))
                    .findFirst()
                    .map(ZoneId::of);
        }
        return new Zone(
                found.orElseThrow(
                        () -> Refusal.of("the time zone \"" + name + "\"", "Name a region, such as 'Europe/Paris'.")),
                false,
                builder);
    }

    Zone utc() {
        return new Zone(ZoneOffset.UTC, false, builder);
    }

    /** Whether DuckDB's own conversions use this zone. */
    boolean isModelZone() {
        return isModelZone;
    }

    boolean isFixed() {
        return id.getRules().isFixedOffset();
    }

    /** A value whose fields, such as its day, are those in this zone. */
    Typed fields(Typed value) {
        return value.is(PostgresType.TIMESTAMPTZ) && !isModelZone ? toLocal(value) : value;
    }

    Typed toLocal(Typed instant) {
        if (id instanceof ZoneOffset offset && !offset.equals(ZoneOffset.UTC)) {
            return builder.build(PostgresType.TIMESTAMP, "timezone('UTC', $1) + " + interval(offset), instant);
        }
        return builder.build(PostgresType.TIMESTAMP, "timezone($1, $2)", name(), instant);
    }

    /** As in PostgreSQL, a repeated local time is the later instant, and a skipped one moves forward. */
    Typed toInstant(Typed local) {
        Typed timestamp = local.is(PostgresType.TIMESTAMP)
                ? builder.storeAs(local, SqlType.TIMESTAMP)
                : builder.cast(local, SqlType.TIMESTAMP);
        if (id instanceof ZoneOffset offset && !offset.equals(ZoneOffset.UTC)) {
            return builder.build(PostgresType.TIMESTAMPTZ, "timezone('UTC', $1 - " + interval(offset) + ")", timestamp);
        }
        return builder.build(PostgresType.TIMESTAMPTZ, "timezone($1, $2)", name(), timestamp);
    }

    /** The seconds east of Greenwich at an instant. */
    Typed offset(Typed instant) {
        builder.repeat(instant, 1);
        return builder.build(
                PostgresType.INT8, "date_diff('second', $1, $2)", utc().toLocal(instant), toLocal(instant));
    }

    /** The offset as PostgreSQL prints it: {@code -05} or {@code +05:30}. */
    Typed offsetText(Typed instant) {
        return builder.build(
                PostgresType.TEXT,
                "regexp_replace(CASE WHEN $1 < 0 THEN '-' ELSE '+' END || CAST(to_seconds(abs($1)) AS VARCHAR), '(:00)+$', '')",
                offset(instant));
    }

    /** The changes of clocks since 1970, with a year of those to come. */
    Stream<ZoneOffsetTransition> transitions() {
        return Stream.concat(
                id.getRules().getTransitions().stream().filter(change -> change.toEpochSecond() > 0),
                id.getRules().getTransitionRules().stream().map(rule -> rule.createTransition(2100)));
    }

    private Typed name() {
        return Typed.text(id instanceof ZoneOffset ? "UTC" : id.getId());
    }

    /** DuckDB drops the minutes of a zone that is named by its offset. */
    private static String interval(ZoneOffset offset) {
        return "INTERVAL '" + offset.getTotalSeconds() + " seconds'";
    }
}
