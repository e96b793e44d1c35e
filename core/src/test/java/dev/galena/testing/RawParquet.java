package dev.galena.testing;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * Writes Parquet files that DuckDB would not write: one row group, with one page for each column. The numeric codes are
 * those of parquet.thrift.
 */
public final class RawParquet {
    private static final int INT32 = 1;
    private static final int INT64 = 2;
    private static final int DOUBLE = 5;
    private static final int FIXED_BYTES = 7;
    private static final int REQUIRED = 0;
    private static final int REPEATED = 2;
    private static final int PLAIN = 0;
    private static final int RLE = 3;
    private static final int BYTE_STREAM_SPLIT = 9;
    private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

    private final int rows;
    private final ByteArrayOutputStream file = new ByteArrayOutputStream();
    private final List<Object> schema = new ArrayList<>();
    private final List<Object> chunks = new ArrayList<>();

    public RawParquet(int rows) {
        this.rows = rows;
        file.writeBytes(MAGIC);
    }

    public RawParquet longs(String name, long... values) {
        ByteBuffer page = buffer(values.length * Long.BYTES);
        LongStream.of(values).forEach(page::putLong);
        schema.add(Map.of(1, INT64, 3, REQUIRED, 4, name));
        return chunk(List.of(name), INT64, PLAIN, page.array(), Map.of());
    }

    /** With statistics that leave NaN out, as the format asks of writers. */
    public RawParquet doubles(String name, double... values) {
        ByteBuffer page = buffer(values.length * Double.BYTES);
        DoubleStream.of(values).forEach(page::putDouble);
        var numbers =
                DoubleStream.of(values).filter(value -> !Double.isNaN(value)).summaryStatistics();
        byte[] greatest = buffer(Double.BYTES).putDouble(numbers.getMax()).array();
        byte[] least = buffer(Double.BYTES).putDouble(numbers.getMin()).array();
        schema.add(Map.of(1, DOUBLE, 3, REQUIRED, 4, name));
        return chunk(List.of(name), DOUBLE, PLAIN, page.array(), Map.of(3, 0L, 5, greatest, 6, least));
    }

    /** Zeros of the type FLOAT16, in the encoding BYTE_STREAM_SPLIT. */
    public RawParquet splitHalves(String name) {
        schema.add(Map.of(1, FIXED_BYTES, 2, 2, 3, REQUIRED, 4, name, 10, Map.of(15, Map.of())));
        return chunk(List.of(name), FIXED_BYTES, BYTE_STREAM_SPLIT, new byte[2 * rows], Map.of());
    }

    /** Empty maps of a type that has keys and no values. */
    public RawParquet keysOnly(String name) {
        schema.add(Map.of(3, REQUIRED, 4, name, 5, 1, 6, 1));
        schema.add(Map.of(3, REPEATED, 4, "key_value", 5, 1));
        schema.add(Map.of(1, INT32, 3, REQUIRED, 4, "key"));
        ByteBuffer levels = buffer(12);
        for (int kind = 0; kind < 2; kind++) {
            levels.putInt(2).put((byte) (rows << 1)).put((byte) 0);
        }
        return chunk(List.of(name, "key_value", "key"), INT32, PLAIN, levels.array(), Map.of());
    }

    private RawParquet chunk(List<String> path, int type, int encoding, byte[] page, Map<Integer, Object> statistics) {
        long start = file.size();
        write(Map.of(1, 0, 2, page.length, 3, page.length, 5, Map.of(1, rows, 2, encoding, 3, RLE, 4, RLE)));
        file.writeBytes(page);
        long size = file.size() - start;
        chunks.add(Map.of(
                2,
                start,
                3,
                Map.of(
                        1,
                        type,
                        2,
                        List.of(encoding),
                        3,
                        path,
                        4,
                        0,
                        5,
                        (long) rows,
                        6,
                        size,
                        7,
                        size,
                        9,
                        start,
                        12,
                        statistics)));
        return this;
    }

    public byte[] bytes() {
        return bytesStating(rows);
    }

    /** The file, whose footer gives this count for all its rows. */
    public byte[] bytesStating(long statedRows) {
        int start = file.size();
        schema.add(0, Map.of(4, "schema", 5, chunks.size()));
        List<Object> orders =
                chunks.stream().<Object>map(chunk -> Map.of(1, Map.of())).toList();
        write(Map.of(
                1,
                1,
                2,
                schema,
                3,
                statedRows,
                4,
                List.of(Map.of(1, chunks, 2, (long) start, 3, (long) rows)),
                7,
                orders));
        file.writeBytes(buffer(Integer.BYTES).putInt(file.size() - start).array());
        file.writeBytes(MAGIC);
        return file.toByteArray();
    }

    private static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Thrift's compact protocol, for short lists, and for structs as maps by field number. */
    private void write(Object value) {
        if (value instanceof Number number) {
            varint((number.longValue() << 1) ^ (number.longValue() >> 63));
        } else if (value instanceof String text) {
            write(text.getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof byte[] bytes) {
            varint(bytes.length);
            file.writeBytes(bytes);
        } else if (value instanceof List<?> list) {
            file.write((list.size() << 4) | kind(list.get(0)));
            list.forEach(this::write);
        } else {
            int last = 0;
            for (Map.Entry<?, ?> field : new TreeMap<>((Map<?, ?>) value).entrySet()) {
                file.write((((Integer) field.getKey() - last) << 4) | kind(field.getValue()));
                write(field.getValue());
                last = (Integer) field.getKey();
            }
            file.write(0);
        }
    }

    private static int kind(Object value) {
        if (value instanceof Number) {
            return value instanceof Long ? 6 : 5;
        }
        if (value instanceof List) {
            return 9;
        }
        return value instanceof Map ? 12 : 8;
    }

    private void varint(long value) {
        long rest = value;
        for (; rest > 0x7f; rest >>>= 7) {
            file.write((int) (rest & 0x7f) | 0x80);
        }
        file.write((int) rest);
    }
}
