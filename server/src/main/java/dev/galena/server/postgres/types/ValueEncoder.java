package dev.galena.server.postgres.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.galena.server.format.ValueFormatter;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes a query's values for a client. */
public final class ValueEncoder {
    private ValueEncoder() {}

    /** Instants are written in the given zone. */
    public static byte[] encode(WireType type, Object fetched, boolean binary, ZoneId zone) {
        Object value = inZone(fetched, zone);
        try {
            if (type.array()) {
                return binary ? binaryArray(type.scalar(), (List<?>) value) : textArray(type.scalar(), (List<?>) value);
            }
            return binary
                    ? binary(type.scalar(), value)
                    : text(type.scalar(), value).getBytes(UTF_8);
        } catch (ArithmeticException overflow) {
            throw new PostgresException(
                    SqlState.TIME_OVERFLOW,
                    ValueFormatter.text(value) + " is outside the range of PostgreSQL's "
                            + type.scalar().sqlName() + ". Cast it to VARCHAR.");
        }
    }

    private static Object inZone(Object value, ZoneId zone) {
        if (value instanceof OffsetDateTime instant) {
            return instant.atZoneSameInstant(zone).toOffsetDateTime();
        }
        UnaryOperator<@Nullable Object> convert = part -> part == null ? null : inZone(part, zone);
        if (value instanceof List<?> elements) {
            return elements.stream().map(convert).toList();
        }
        if (value instanceof Map<?, ?> entries) {
            Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
            entries.forEach((key, entry) -> converted.put(convert.apply(key), convert.apply(entry)));
            return converted;
        }
        return value;
    }

    private static String text(ScalarType type, Object value) {
        return switch (type) {
            case BOOL -> (Boolean) value ? "t" : "f";
            case INT2, INT4, INT8, OID -> value.toString();
            case BYTEA -> "\\x" + HexFormat.of().formatHex((byte[]) value);
            case DATE, TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ -> DateTimeCodec.text(value);
            case INTERVAL -> interval(value).text();
            case FLOAT4 -> floating(NumberOutput.toString(((Number) value).floatValue(), true), 6);
            case FLOAT8 -> floating(NumberOutput.toString(((Number) value).doubleValue(), true), 15);
            case CHAR, NAME, TEXT, BPCHAR, VARCHAR, JSON, JSONB, NUMERIC, UUID -> ValueFormatter.text(value);
        };
    }

    /** A float's shortest digits as PostgreSQL prints them: 8, 0.0001 and 1e-05, and with an exponent past {@code maxDigits}. */
    private static String floating(String shortest, int maxDigits) {
        if (!shortest.contains("E") && shortest.length() <= maxDigits) {
            return shortest.endsWith(".0") ? shortest.substring(0, shortest.length() - 2) : shortest;
        }
        if (shortest.endsWith("Infinity")) {
            return shortest;
        }
        BigDecimal number = new BigDecimal(shortest).stripTrailingZeros();
        int exponent = number.precision() - number.scale() - 1;
        return exponent >= -4 && exponent < maxDigits
                ? number.toPlainString()
                : number.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                        + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    private static byte[] binary(ScalarType type, Object value) {
        return switch (type) {
            case BOOL -> new byte[] {(byte) ((Boolean) value ? 1 : 0)};
            case BYTEA -> (byte[]) value;
            case INT2 -> sized(type).putShort(((Number) value).shortValue()).array();
            case INT4, OID -> sized(type).putInt(((Number) value).intValue()).array();
            case INT8 -> sized(type).putLong(((Number) value).longValue()).array();
            case FLOAT4 -> sized(type).putFloat(((Number) value).floatValue()).array();
            case FLOAT8 -> sized(type).putDouble(((Number) value).doubleValue()).array();
            case NUMERIC ->
                NumericCodec.write(value instanceof BigDecimal exact ? exact : new BigDecimal(value.toString()));
            case DATE -> sized(type).putInt(DateTimeCodec.days(value)).array();
            case TIME, TIMESTAMP, TIMESTAMPTZ ->
                sized(type).putLong(DateTimeCodec.micros(value)).array();
            case TIMETZ ->
                sized(type)
                        .putLong(DateTimeCodec.micros(((OffsetTime) value).toLocalTime()))
                        .putInt(-((OffsetTime) value).getOffset().getTotalSeconds())
                        .array();
            case INTERVAL -> interval(value).binary();
            case UUID ->
                sized(type)
                        .putLong(((UUID) value).getMostSignificantBits())
                        .putLong(((UUID) value).getLeastSignificantBits())
                        .array();
            case JSONB -> ("\1" + text(type, value)).getBytes(UTF_8);
            case CHAR -> Arrays.copyOf(text(type, value).getBytes(UTF_8), 1);
            case NAME, TEXT, BPCHAR, VARCHAR, JSON -> text(type, value).getBytes(UTF_8);
        };
    }

    private static ByteBuffer sized(ScalarType type) {
        return ByteBuffer.allocate(type.length());
    }

    private static Interval interval(Object value) {
        return Interval.parse(value.toString()).orElseThrow();
    }

    private static byte[] textArray(ScalarType type, List<?> elements) {
        List<@Nullable String> texts = new ArrayList<>();
        for (Object element : elements) {
            texts.add(element == null ? null : text(type, element));
        }
        return ArrayText.write(texts).getBytes(UTF_8);
    }

    private static byte[] binaryArray(ScalarType type, List<?> elements) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        boolean nulls = elements.stream().anyMatch(Objects::isNull);
        putIntegers(bytes, elements.isEmpty() ? 0 : 1, nulls ? 1 : 0, type.oid());
        if (!elements.isEmpty()) {
            putIntegers(bytes, elements.size(), 1);
        }
        for (Object element : elements) {
            byte[] encoded = element == null ? new byte[0] : binary(type, element);
            putIntegers(bytes, element == null ? -1 : encoded.length);
            bytes.writeBytes(encoded);
        }
        return bytes.toByteArray();
    }

    private static void putIntegers(ByteArrayOutputStream bytes, int... numbers) {
        for (int number : numbers) {
            bytes.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
        }
    }
}
