package dev.galena.server.postgres.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.server.postgres.wire.FrontendMessage;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the values that a client binds to parameters. */
public final class ParameterDecoder {
    private static final Pattern TRUE = Pattern.compile("(?i)t|true|y|yes|on|1");
    private static final Pattern FALSE = Pattern.compile("(?i)f|false|n|no|off|0");

    private ParameterDecoder() {}

    /** A {@code timestamptz} without an offset is read in the given zone. */
    public static BoundParameter fromText(WireType type, String text, ZoneId zone) {
        try {
            if (!type.array()) {
                return argument(type.scalar(), parse(type.scalar(), text, zone));
            }
            List<@Nullable Object> elements = new ArrayList<>();
            for (String element : ArrayText.parse(text.strip())) {
                elements.add(element == null ? null : parse(type.scalar(), element, zone));
            }
            return list(type.scalar(), elements);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException malformed) {
            throw new PostgresException(
                    SqlState.INVALID_TEXT,
                    "\"" + text.substring(0, Math.min(text.length(), 100)) + "\" is not a valid " + name(type) + ".");
        }
    }

    public static BoundParameter fromBinary(WireType type, byte[] bytes) {
        try {
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            return type.array()
                    ? list(type.scalar(), readArray(type.scalar(), buffer))
                    : argument(type.scalar(), readWhole(type.scalar(), buffer));
        } catch (IllegalArgumentException
                | ArithmeticException
                | DateTimeException
                | BufferUnderflowException
                | IndexOutOfBoundsException malformed) {
            throw new PostgresException(
                    SqlState.INVALID_BINARY, "A parameter's bytes are not a valid " + name(type) + ".");
        }
    }

    public static BoundParameter nullOf(WireType type) {
        return type.array()
                ? new BoundParameter(null, Optional.of(listOf(type.scalar().sqlType())))
                : argument(type.scalar(), null);
    }

    /** A sample value for describing a statement. NULL is avoided, because DuckDB folds it away along with its type. */
    public static BoundParameter sample(WireType type) {
        if (type.array()) {
            return list(type.scalar(), List.of());
        }
        return switch (type.scalar().category()) {
            case 'B', 'N' -> fromText(type, "1", ZoneOffset.UTC);
            case 'D', 'T' -> fromBinary(type, new byte[type.length()]);
            default -> nullOf(type);
        };
    }

    /**
     * Decodes untyped text from JDBC. Its {@code setDate} appends the client's offset to a date, and it writes eras in
     * PostgreSQL's way. DuckDB reads neither, so both are rewritten.
     */
    public static BoundParameter fromJdbc(String text) {
        try {
            return BoundParameter.untyped(DateTimeCodec.parse(text)
                    .filter(parts -> parts.offset().isPresent())
                    .map(parts -> withoutPlus(parts.date())
                            + parts.time()
                                    .map(time -> " "
                                            + DateTimeCodec.text(
                                                    time.atOffset(parts.offset().orElseThrow())))
                                    .orElse(""))
                    .orElse(text));
        } catch (DateTimeException noDate) {
            return BoundParameter.untyped(text);
        }
    }

    private static String name(WireType type) {
        return type.scalar().sqlName() + (type.array() ? "[]" : "");
    }

    /** Returns a Java value. For types that Galena takes no Java value for, returns text that DuckDB can cast. */
    private static Object parse(ScalarType type, String written, ZoneId zone) {
        String text = written.strip();
        return switch (type) {
            case BOOL -> parseBoolean(text);
            case BYTEA ->
                written.startsWith("\\x") ? blob(HexFormat.of().parseHex(text.substring(2))) : parseBytes(written);
            case INT2 -> Short.valueOf(text);
            case INT4 -> Integer.valueOf(text);
            case INT8, OID -> Long.valueOf(text);
            case FLOAT4 -> (float) NumericCodec.parseFloating(text);
            case FLOAT8 -> NumericCodec.parseFloating(text);
            case NUMERIC -> NumericCodec.parse(text);
            case DATE ->
                DateTimeCodec.parse(text).<Object>map(DateTimeCodec.Parts::date).orElse(text);
            case TIMESTAMP ->
                DateTimeCodec.parse(text)
                        .<Object>map(DateTimeCodec.Parts::wallClock)
                        .orElse(text);
            case TIMESTAMPTZ ->
                DateTimeCodec.parse(text)
                        .<Object>map(parts -> parts.instant(zone))
                        .orElse(text);
            case INTERVAL -> Interval.parse(text).map(Interval::forDuckDb).orElse(text);
            case TIME, TIMETZ, UUID -> text;
            case CHAR, NAME, TEXT, BPCHAR, VARCHAR, JSON, JSONB -> written;
        };
    }

    private static boolean parseBoolean(String text) {
        if (!TRUE.matcher(text).matches() && !FALSE.matcher(text).matches()) {
            throw new IllegalArgumentException();
        }
        return TRUE.matcher(text).matches();
    }

    /** Reads a bytea that is not in hex. Octal escapes are refused, since every driver sends hex. */
    private static String parseBytes(String text) {
        if (text.contains("\\")) {
            throw new IllegalArgumentException();
        }
        return blob(text.getBytes(UTF_8));
    }

    private static String blob(byte[] bytes) {
        return HexFormat.of().withPrefix("\\x").formatHex(bytes);
    }

    private static Object readWhole(ScalarType type, ByteBuffer bytes) {
        Object value = read(type, bytes);
        if (bytes.hasRemaining()) {
            throw new IllegalArgumentException();
        }
        return value;
    }

    private static Object read(ScalarType type, ByteBuffer bytes) {
        return switch (type) {
            case BOOL -> bytes.get() != 0;
            case BYTEA -> blob(rest(bytes));
            case INT2 -> bytes.getShort();
            case INT4 -> bytes.getInt();
            case OID -> Integer.toUnsignedLong(bytes.getInt());
            case INT8 -> bytes.getLong();
            case FLOAT4 -> bytes.getFloat();
            case FLOAT8 -> bytes.getDouble();
            case NUMERIC -> NumericCodec.read(bytes);
            case DATE -> DateTimeCodec.date(bytes.getInt());
            case TIME -> DateTimeCodec.time(bytes.getLong());
            case TIMETZ ->
                DateTimeCodec.text(
                        DateTimeCodec.time(bytes.getLong()).atOffset(ZoneOffset.ofTotalSeconds(-bytes.getInt())));
            case TIMESTAMP, TIMESTAMPTZ -> DateTimeCodec.timestamp(bytes.getLong(), type == ScalarType.TIMESTAMPTZ);
            case INTERVAL -> Interval.read(bytes).forDuckDb();
            case UUID -> new UUID(bytes.getLong(), bytes.getLong());
            case JSONB -> FrontendMessage.utf8(rest(bytes.position(1)));
            case CHAR, NAME, TEXT, BPCHAR, VARCHAR, JSON -> FrontendMessage.utf8(rest(bytes));
        };
    }

    private static byte[] rest(ByteBuffer bytes) {
        byte[] rest = new byte[bytes.remaining()];
        bytes.get(rest);
        return rest;
    }

    private static List<@Nullable Object> readArray(ScalarType type, ByteBuffer bytes) {
        int dimensions = bytes.getInt();
        if (dimensions > 1) {
            throw ArrayText.manyDimensions();
        }
        // Skips the flags and the element type. The next eight bytes are the length and the lower bound.
        bytes.getLong();
        int length = dimensions == 1 ? (int) (bytes.getLong() >> Integer.SIZE) : 0;
        List<@Nullable Object> elements = new ArrayList<>();
        while (bytes.hasRemaining()) {
            int size = bytes.getInt();
            elements.add(size == -1 ? null : readWhole(type, bytes.slice(bytes.position(), size)));
            bytes.position(bytes.position() + Math.max(0, size));
        }
        if (elements.size() != length) {
            throw new IllegalArgumentException();
        }
        return elements;
    }

    private static BoundParameter argument(ScalarType type, @Nullable Object value) {
        if (type.sqlType().equals(SqlType.VARCHAR)) {
            return BoundParameter.untyped((String) value);
        }
        if (type == ScalarType.NUMERIC && value != null) {
            return new BoundParameter(value, Optional.of(numericType(List.of(value))));
        }
        boolean farOff =
                type.category() == 'D' && value != null && value.toString().startsWith("+");
        return new BoundParameter(value != null && farOff ? withoutPlus(value) : value, Optional.of(type.sqlType()));
    }

    /** Java gives years past 9999 a sign, which DuckDB does not read. */
    private static String withoutPlus(Object time) {
        String text = time.toString();
        return text.startsWith("+") ? text.substring(1) : text;
    }

    private static BoundParameter list(ScalarType type, List<@Nullable Object> elements) {
        String text = elements.stream()
                .map(element -> element == null
                        ? "NULL"
                        : ArrayText.quoted(type.category() == 'D' ? withoutPlus(element) : element.toString()))
                .collect(Collectors.joining(",", "[", "]"));
        return new BoundParameter(
                text, Optional.of(listOf(type == ScalarType.NUMERIC ? numericType(elements) : type.sqlType())));
    }

    private static SqlType listOf(SqlType element) {
        return new SqlType(element.name() + "[]");
    }

    /** The type that DuckDB would give these numbers as literals. */
    private static SqlType numericType(List<?> numbers) {
        int whole = 1;
        int scale = 0;
        for (Object number : numbers) {
            if (number instanceof Double) {
                return SqlType.DOUBLE;
            }
            if (number != null) {
                BigDecimal exact = new BigDecimal(number.toString());
                whole = Math.max(whole, exact.precision() - exact.scale());
                scale = Math.max(scale, exact.scale());
            }
        }
        if (whole + scale <= 38) {
            return SqlType.decimal(whole + scale, scale);
        }
        return scale == 0 && whole == 39 ? SqlType.HUGEINT : SqlType.DOUBLE;
    }
}
