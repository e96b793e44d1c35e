package dev.galena.server.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Encodes the values of rows and parameters as bytes. A decoded value equals the original, and has the same class. */
final class ValueCodec {
    private static final Tag[] TAGS = Tag.values();
    private static final Map<Class<?>, Tag> BY_CLASS = Map.ofEntries(
            Map.entry(Boolean.class, Tag.BOOLEAN),
            Map.entry(Byte.class, Tag.BYTE),
            Map.entry(Short.class, Tag.SHORT),
            Map.entry(Integer.class, Tag.INTEGER),
            Map.entry(Long.class, Tag.LONG),
            Map.entry(Float.class, Tag.FLOAT),
            Map.entry(Double.class, Tag.DOUBLE),
            Map.entry(BigInteger.class, Tag.BIG_INTEGER),
            Map.entry(BigDecimal.class, Tag.DECIMAL),
            Map.entry(String.class, Tag.TEXT),
            Map.entry(byte[].class, Tag.BYTES),
            Map.entry(UUID.class, Tag.UUID_VALUE),
            Map.entry(LocalDate.class, Tag.DATE),
            Map.entry(LocalTime.class, Tag.TIME),
            Map.entry(OffsetTime.class, Tag.OFFSET_TIME),
            Map.entry(LocalDateTime.class, Tag.DATE_TIME),
            Map.entry(OffsetDateTime.class, Tag.OFFSET_DATE_TIME),
            Map.entry(Instant.class, Tag.INSTANT));

    private enum Tag {
        NULL,
        BOOLEAN,
        BYTE,
        SHORT,
        INTEGER,
        LONG,
        FLOAT,
        DOUBLE,
        BIG_INTEGER,
        DECIMAL,
        TEXT,
        BYTES,
        UUID_VALUE,
        DATE,
        TIME,
        OFFSET_TIME,
        DATE_TIME,
        OFFSET_DATE_TIME,
        INSTANT,
        LIST,
        MAP
    }

    private ValueCodec() {}

    static String toText(List<? extends @Nullable Object> values) {
        ByteArrayBuffer bytes = new ByteArrayBuffer();
        writeList(bytes, values);
        return Base64.getEncoder().encodeToString(bytes.take());
    }

    static List<@Nullable Object> fromText(String text) {
        return readList(ByteBuffer.wrap(Base64.getDecoder().decode(text)));
    }

    static void writeList(ByteArrayBuffer out, List<?> values) {
        out.reserve(Integer.BYTES).putInt(values.size());
        for (Object value : values) {
            write(out, value);
        }
    }

    static List<@Nullable Object> readList(ByteBuffer in) {
        int size = in.getInt();
        List<@Nullable Object> values = new ArrayList<>(size);
        for (int index = 0; index < size; index++) {
            values.add(read(in));
        }
        return values;
    }

    // Both ends are the same build, so a tag's position is stable.
    @SuppressWarnings("EnumOrdinal")
    private static void write(ByteArrayBuffer out, @Nullable Object value) {
        if (value == null) {
            out.reserve(1).put((byte) Tag.NULL.ordinal());
            return;
        }
        Tag tag = BY_CLASS.get(value.getClass());
        if (tag == null) {
            // Any other value is sent as its text, which is also how the protocols write it.
            tag = value instanceof List ? Tag.LIST : value instanceof Map ? Tag.MAP : Tag.TEXT;
        }
        out.reserve(1).put((byte) tag.ordinal());
        switch (tag) {
            case NULL -> {}
            case BOOLEAN -> out.reserve(1).put((byte) ((Boolean) value ? 1 : 0));
            case BYTE -> out.reserve(1).put((Byte) value);
            case SHORT -> out.reserve(Short.BYTES).putShort((Short) value);
            case INTEGER -> out.reserve(Integer.BYTES).putInt((Integer) value);
            case LONG -> out.reserve(Long.BYTES).putLong((Long) value);
            case FLOAT -> out.reserve(Float.BYTES).putFloat((Float) value);
            case DOUBLE -> out.reserve(Double.BYTES).putDouble((Double) value);
            case BIG_INTEGER -> writeBytes(out, ((BigInteger) value).toByteArray());
            case DECIMAL -> {
                writeBytes(out, ((BigDecimal) value).unscaledValue().toByteArray());
                out.reserve(Integer.BYTES).putInt(((BigDecimal) value).scale());
            }
            case TEXT -> writeBytes(out, value.toString().getBytes(UTF_8));
            case BYTES -> writeBytes(out, (byte[]) value);
            case UUID_VALUE -> {
                out.reserve(Long.BYTES).putLong(((UUID) value).getMostSignificantBits());
                out.reserve(Long.BYTES).putLong(((UUID) value).getLeastSignificantBits());
            }
            case DATE -> out.reserve(Long.BYTES).putLong(((LocalDate) value).toEpochDay());
            case TIME -> out.reserve(Long.BYTES).putLong(((LocalTime) value).toNanoOfDay());
            case OFFSET_TIME -> {
                out.reserve(Long.BYTES)
                        .putLong(((OffsetTime) value).toLocalTime().toNanoOfDay());
                out.reserve(Integer.BYTES)
                        .putInt(((OffsetTime) value).getOffset().getTotalSeconds());
            }
            case DATE_TIME -> writeDateTime(out, (LocalDateTime) value);
            case OFFSET_DATE_TIME -> {
                writeDateTime(out, ((OffsetDateTime) value).toLocalDateTime());
                out.reserve(Integer.BYTES)
                        .putInt(((OffsetDateTime) value).getOffset().getTotalSeconds());
            }
            case INSTANT -> writeDateTime(out, LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC));
            case LIST -> writeList(out, (List<?>) value);
            case MAP -> {
                out.reserve(Integer.BYTES).putInt(((Map<?, ?>) value).size());
                for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                    write(out, entry.getKey());
                    write(out, entry.getValue());
                }
            }
        }
    }

    private static @Nullable Object read(ByteBuffer in) {
        return switch (TAGS[in.get()]) {
            case NULL -> null;
            case BOOLEAN -> Boolean.valueOf(in.get() != 0);
            case BYTE -> Byte.valueOf(in.get());
            case SHORT -> Short.valueOf(in.getShort());
            case INTEGER -> Integer.valueOf(in.getInt());
            case LONG -> Long.valueOf(in.getLong());
            case FLOAT -> Float.valueOf(in.getFloat());
            case DOUBLE -> Double.valueOf(in.getDouble());
            case BIG_INTEGER -> new BigInteger(readBytes(in));
            case DECIMAL -> new BigDecimal(new BigInteger(readBytes(in)), in.getInt());
            case TEXT -> new String(readBytes(in), UTF_8);
            case BYTES -> readBytes(in);
            case UUID_VALUE -> new UUID(in.getLong(), in.getLong());
            case DATE -> LocalDate.ofEpochDay(in.getLong());
            case TIME -> LocalTime.ofNanoOfDay(in.getLong());
            case OFFSET_TIME ->
                OffsetTime.of(LocalTime.ofNanoOfDay(in.getLong()), ZoneOffset.ofTotalSeconds(in.getInt()));
            case DATE_TIME -> readDateTime(in);
            case OFFSET_DATE_TIME -> OffsetDateTime.of(readDateTime(in), ZoneOffset.ofTotalSeconds(in.getInt()));
            case INSTANT -> readDateTime(in).toInstant(ZoneOffset.UTC);
            case LIST -> readList(in);
            case MAP -> readMap(in);
        };
    }

    private static Map<@Nullable Object, @Nullable Object> readMap(ByteBuffer in) {
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        for (int left = in.getInt(); left > 0; left--) {
            entries.put(read(in), read(in));
        }
        return entries;
    }

    private static void writeDateTime(ByteArrayBuffer out, LocalDateTime time) {
        out.reserve(Long.BYTES).putLong(time.toLocalDate().toEpochDay());
        out.reserve(Long.BYTES).putLong(time.toLocalTime().toNanoOfDay());
    }

    private static LocalDateTime readDateTime(ByteBuffer in) {
        return LocalDateTime.of(LocalDate.ofEpochDay(in.getLong()), LocalTime.ofNanoOfDay(in.getLong()));
    }

    private static void writeBytes(ByteArrayBuffer out, byte[] bytes) {
        out.reserve(Integer.BYTES).putInt(bytes.length);
        out.reserve(bytes.length).put(bytes);
    }

    private static byte[] readBytes(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }
}
