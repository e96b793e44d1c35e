package dev.galena.engine;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBArray;
import org.duckdb.DuckDBStruct;
import org.jspecify.annotations.Nullable;

/**
 * Turns the driver's values into those of {@code java.time} and {@code java.util}, whatever the machine's time zone.
 */
final class JdbcValues {
    private static final long INFINITE_DAYS = Integer.MAX_VALUE;
    private static final long INFINITE_SECONDS = Long.MAX_VALUE / 1_000_000;

    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

    private final ZoneId zone;

    JdbcValues(ZoneId zone) {
        this.zone = zone;
    }

    @Nullable
    Object read(ResultSet row, int column, SqlType type) throws SQLException {
        // The driver gives an instant with nanoseconds as text.
        boolean wallClock = type.isTimestamp() && !type.name().equals("TIMESTAMPTZ_NS");
        try {
            if (type.equals(SqlType.TIMESTAMPTZ)) {
                return instant(row, column);
            }
            return convert(wallClock ? row.getObject(column, LocalDateTime.class) : row.getObject(column));
        } catch (DateTimeException fault) {
            throw new GalenaException(
                    ErrorCode.INVALID_VALUE,
                    "Column " + column + " has a time that Java cannot hold, such as 24:00. Cast it to VARCHAR.",
                    fault);
        }
    }

    /** The driver's own value has a wrong offset near a change of clocks in the machine's zone. */
    private @Nullable Object instant(ResultSet row, int column) throws SQLException {
        long micros = row.getLong(column);
        return row.wasNull() ? null : inZone(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }

    private Object inZone(Instant instant) {
        return orInfinity(instant.atZone(zone).toOffsetDateTime(), instant.getEpochSecond(), INFINITE_SECONDS);
    }

    private @Nullable Object convert(@Nullable Object value) throws SQLException {
        if (value == null || value instanceof Number || value instanceof String) {
            return value;
        }
        if (value instanceof LocalDate date) {
            return orInfinity(date, date.toEpochDay(), INFINITE_DAYS);
        }
        if (value instanceof LocalDateTime time) {
            return orInfinity(time, time.toEpochSecond(ZoneOffset.UTC), INFINITE_SECONDS);
        }
        if (value instanceof OffsetDateTime time) {
            return inZone(requireUnrepeated(time.toLocalDateTime()));
        }
        if (value instanceof Timestamp time) {
            return convert(requireUnshifted(time));
        }
        if (value instanceof DuckDBArray array) {
            List<@Nullable Object> elements = new ArrayList<>();
            try (ResultSet rows = array.getResultSet()) {
                while (rows.next()) {
                    Object element = rows.getObject(2);
                    // The driver would move a time that does not exist in the machine's zone.
                    boolean micros = element != null && array.getBaseTypeName().equals("TIMESTAMP");
                    elements.add(
                            element instanceof OffsetDateTime
                                    ? instant(rows, 2)
                                    : convert(micros ? EPOCH.plus(rows.getLong(2), ChronoUnit.MICROS) : element));
                }
            }
            return elements;
        }
        if (value instanceof DuckDBStruct struct) {
            return convert(struct.getMap());
        }
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                entries.put(convert(entry.getKey()), convert(entry.getValue()));
            }
            return entries;
        }
        if (value instanceof Blob blob) {
            return blob.getBytes(1, (int) blob.length());
        }
        return value instanceof org.duckdb.JsonNode ? value.toString() : value;
    }

    /**
     * Fails if the driver may have changed a time. It converts times inside structs and maps through the JVM's zone,
     * which shifts those that fall into a daylight-saving gap.
     */
    private static LocalDateTime requireUnshifted(Timestamp time) {
        ZoneId machine = ZoneId.systemDefault();
        Instant instant = time.toInstant();
        ZoneOffsetTransition last = machine.getRules().previousTransition(instant.plusNanos(1));
        if (last != null && instant.isBefore(last.getInstant().plus(last.getDuration()))) {
            throw new GalenaException(
                    ErrorCode.INVALID_VALUE,
                    "A TIMESTAMP inside a struct, map or list may have been moved to " + time.toLocalDateTime()
                            + " by a change of clocks in the JVM's zone, " + machine
                            + ". Select it as a column, cast it to VARCHAR, or run Java with -Duser.timezone=UTC.");
        }
        return time.toLocalDateTime();
    }

    /** Of an instant inside a struct or a map, only its local time in the JVM's zone is right. */
    private static Instant requireUnrepeated(LocalDateTime time) {
        ZoneId machine = ZoneId.systemDefault();
        if (machine.getRules().getValidOffsets(time).size() > 1) {
            throw new GalenaException(
                    ErrorCode.INVALID_VALUE,
                    "A TIMESTAMPTZ inside a struct or map is at " + time + ", which clocks repeat in the JVM's zone, "
                            + machine
                            + ". Select it as a column, cast it to VARCHAR, or run Java with -Duser.timezone=UTC.");
        }
        return time.atZone(machine).toInstant();
    }

    private static Object orInfinity(Object value, long position, long infinity) {
        return position >= infinity ? "infinity" : position <= -infinity ? "-infinity" : value;
    }
}
