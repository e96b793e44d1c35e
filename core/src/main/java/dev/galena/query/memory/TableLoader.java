package dev.galena.query.memory;

import dev.galena.engine.ResultSpool;
import dev.galena.engine.Session;
import dev.galena.measure.DecodedSketch;
import dev.galena.measure.StoredColumn;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads rows from DuckDB into an {@link InMemoryTable}, a page at a time. */
final class TableLoader {
    /** Above this, keys are read as hashes, since a text for each row would take most of the time. */
    private static final int MAX_ROWS_AS_TEXT = 40_000;

    /** Two of the row groups that DuckDB writes. */
    private static final int MAX_PAGE_ROWS = 240 * InMemoryTable.BLOCK_ROWS;

    private static final long MAX_PAGE_BYTES = 32 << 20;

    private static final int LONG_DIGITS = 18;

    private final Session session;
    private final Rows rows;
    private final InMemoryTableCache.Reservation memory;
    private int position;

    /**
     * What to read.
     *
     * @param from a FROM clause
     * @param rowNumber its column that counts the rows from 0, in the order in which they are scanned
     * @param sketchBytes about how many bytes its sketches have in all
     */
    record Rows(String from, String rowNumber, long count, long sketchBytes) {}

    TableLoader(Session session, Rows rows, InMemoryTableCache.Reservation memory) {
        this.session = session;
        this.rows = rows;
        this.memory = memory;
    }

    /** @param columns maps each column of the table to the one that it is read from, which may have an older type */
    InMemoryTable load(Map<StoredColumn, StoredColumn> columns) {
        ColumnReader[] readers = columns.entrySet().stream()
                .map(column -> reader(
                        column.getKey(),
                        Sql.cast(column.getValue().name(), column.getKey().type())))
                .toArray(ColumnReader[]::new);
        String select = "SELECT " + Sql.list(List.of(readers), reader -> String.join(", ", reader.sql)) + " FROM "
                + rows.from();
        // DuckDB holds a whole result, outside its memory limit.
        long pageRows = Math.max(1, Math.min(MAX_PAGE_ROWS, MAX_PAGE_BYTES * rows.count() / (rows.sketchBytes() + 1)));
        for (long from = 0; from < rows.count(); from += pageRows) {
            String page = " WHERE " + rows.rowNumber() + " >= " + from + " AND " + rows.rowNumber() + " < "
                    + (from + pageRows);
            session.forEach(pageRows < rows.count() ? select + page : select, row -> append(row, readers));
        }
        if (position != rows.count()) {
            throw new GalenaException(
                    ErrorCode.STORAGE, "A cuboid has " + position + " rows instead of " + rows.count() + ".");
        }
        return new InMemoryTable(
                position, Stream.of(readers).collect(Collectors.toMap(reader -> reader.name, ColumnReader::finish)));
    }

    private void append(ResultSet row, ColumnReader[] readers) throws SQLException {
        int inBlock = position % InMemoryTable.BLOCK_ROWS;
        int index = 1;
        for (ColumnReader reader : readers) {
            reader.buffer[inBlock] = reader.read(row, index);
            index += reader.sql.size();
        }
        if (++position == rows.count() || inBlock + 1 == InMemoryTable.BLOCK_ROWS) {
            for (ColumnReader reader : readers) {
                reader.endBlock((position - 1) / InMemoryTable.BLOCK_ROWS, inBlock + 1);
            }
        }
    }

    private ColumnReader reader(StoredColumn column, String value) {
        return switch (ColumnEncoding.of(column)) {
            case CODE -> codeReader(column, value);
            case EXACT -> new ExactReader(column, value);
            case DOUBLE ->
                new ColumnReader(column, Optional.empty(), Sql.cast(value, SqlType.DOUBLE)) {
                    @Override
                    long read(ResultSet row, int index) throws SQLException {
                        double number = row.getDouble(index);
                        return row.wasNull() ? ColumnEncoding.NULL : ColumnEncoding.encode(number);
                    }
                };
            case SKETCH -> new SketchReader(column, value);
        };
    }

    private ColumnReader codeReader(StoredColumn column, String value) {
        ColumnDictionary dictionary = memory.dictionary(column);
        LongConsumer reserve = bytes -> memory.useForValue(column, bytes);
        if (rows.count() <= MAX_ROWS_AS_TEXT) {
            return new ColumnReader(column, Optional.of(dictionary), shortText(value, column.type())) {
                @Override
                long read(ResultSet row, int index) throws SQLException {
                    return dictionary.code(row.getString(index), reserve);
                }
            };
        }
        boolean canonical = ColumnDictionary.hasCanonicalText(column.type());
        String hashed = canonical ? value : shortText(value, column.type());
        ResultSpool distinct = new ResultSpool(
                session,
                "SELECT " + hash("v") + ", " + (canonical ? shortText("v", column.type()) : "v")
                        + " FROM (SELECT DISTINCT " + hashed + " AS v FROM " + rows.from() + ") ORDER BY v",
                List.of(SqlType.BIGINT, SqlType.VARCHAR),
                Long.MAX_VALUE);
        GroupIndex hashes = new GroupIndex(Long.MAX_VALUE);
        int[] codes = new int[(int) distinct.rows()];
        distinct.forEach(row -> codes[hashes.slot(row.getLong(1))] = dictionary.code(row.getString(2), reserve));
        if (hashes.count() < codes.length) {
            throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "Two values have the same hash.");
        }
        return new ColumnReader(column, Optional.of(dictionary), hash(hashed)) {
            @Override
            long read(ResultSet row, int index) throws SQLException {
                return codes[hashes.slot(row.getLong(index))];
            }
        };
    }

    /** A BIGINT as it is. Any other number in 18 digits if it fits, and otherwise as text in a second column. */
    private static String[] exactSql(SqlType type, String value) {
        String text = Sql.cast(value, SqlType.VARCHAR);
        if (type.equals(SqlType.BIGINT)) {
            return new String[] {value};
        }
        if (type.scale() > LONG_DIGITS) {
            return new String[] {Sql.cast("NULL", SqlType.decimal(LONG_DIGITS, 0)), text};
        }
        String limit = BigDecimal.TEN.pow(LONG_DIGITS - type.scale()).toPlainString();
        return new String[] {
            "TRY_CAST(" + value + " AS " + SqlType.decimal(LONG_DIGITS, type.scale()) + ")",
            "CASE WHEN " + value + " >= " + limit + " OR " + value + " <= -" + limit + " THEN " + text + " END"
        };
    }

    private static String hash(String value) {
        return Sql.cast("hash(" + value + ") >> 1", SqlType.BIGINT);
    }

    /** A value as text. It fails if that is long, or casts back to another value, as a time with an odd offset does. */
    private static String shortText(String value, SqlType type) {
        String text = Sql.cast(value, SqlType.VARCHAR);
        return "CASE WHEN strlen(" + text + ") > " + ColumnDictionary.MAX_TEXT_BYTES + " OR " + Sql.cast(text, type)
                + " IS DISTINCT FROM " + value + " THEN error('Not held as text.') ELSE " + text + " END";
    }

    /** Collects a column's values, and packs them a block at a time. */
    private abstract class ColumnReader {
        final String name;
        final List<String> sql;
        final long[] buffer = new long[(int) Math.min(rows.count(), InMemoryTable.BLOCK_ROWS)];
        final PackedColumn values = new PackedColumn(InMemoryTable.blocks(rows.count()));
        private final Optional<ColumnDictionary> dictionary;

        long bytes;

        ColumnReader(StoredColumn column, Optional<ColumnDictionary> dictionary, String... sql) {
            name = column.name();
            this.sql = List.of(sql);
            this.dictionary = dictionary;

            grow(256);
        }

        /** Reads a value from the columns of {@link #sql}, the first of which has this index. */
        abstract long read(ResultSet row, int index) throws SQLException;

        void endBlock(int block, int count) {
            grow(values.set(block, buffer, count));
        }

        final void grow(long more) {
            memory.use(more);
            bytes += more;
        }

        InMemoryTable.Column finish() {
            return new InMemoryTable.Column(values, Optional.empty(), dictionary, Optional.empty(), bytes);
        }
    }

    /** Reads a number in 64 bits, which is far quicker, and otherwise as text. */
    private final class ExactReader extends ColumnReader {
        private final int scale;
        private final boolean isSum;
        private final long[] highBuffer = new long[buffer.length];
        private @Nullable PackedColumn high;

        ExactReader(StoredColumn column, String value) {
            super(column, Optional.empty(), exactSql(column.type(), value));
            scale = column.type().scale();
            isSum = StateMerge.of(column) == StateMerge.ADD;
        }

        @Override
        long read(ResultSet row, int index) throws SQLException {
            if (sql.size() == 1) {
                long number = row.getLong(index);
                return row.wasNull() ? ColumnEncoding.NULL : ColumnEncoding.requireNotNull(number);
            }
            BigDecimal number = row.getBigDecimal(index);
            if (number != null) {
                return number.scaleByPowerOfTen(scale).longValue();
            }
            String text = row.getString(index + 1);
            if (text == null) {
                return ColumnEncoding.NULL;
            }
            BigInteger whole = new BigDecimal(text).scaleByPowerOfTen(scale).toBigIntegerExact();
            long low = ColumnEncoding.requireNotNull(isSum ? whole.longValue() : whole.longValueExact());
            highBuffer[position % InMemoryTable.BLOCK_ROWS] = whole.subtract(BigInteger.valueOf(low))
                    .shiftRight(Long.SIZE)
                    .longValueExact();
            high = high == null ? new PackedColumn(InMemoryTable.blocks(rows.count())) : high;
            return low;
        }

        @Override
        void endBlock(int block, int count) {
            super.endBlock(block, count);
            if (high != null) {
                grow(high.set(block, highBuffer, count));
                Arrays.fill(highBuffer, 0);
            }
        }

        @Override
        InMemoryTable.Column finish() {
            return new InMemoryTable.Column(
                    values, Optional.ofNullable(high), Optional.empty(), Optional.empty(), bytes);
        }
    }

    private final class SketchReader extends ColumnReader {
        private final String kind;
        private final InMemoryTable.Sketches sketches =
                new InMemoryTable.Sketches(new PackedColumn(InMemoryTable.blocks(rows.count())), new ArrayList<>());
        private final List<@Nullable DecodedSketch> states = new ArrayList<>();
        private long[] numbers = new long[InMemoryTable.BLOCK_ROWS];
        private int numberCount;

        SketchReader(StoredColumn column, String sql) {
            super(column, Optional.empty(), sql);
            kind = column.prefix();
        }

        @Override
        long read(ResultSet row, int index) throws SQLException {
            byte[] state = row.getBytes(index);
            DecodedSketch decoded = null;
            if (state != null && DecodedSketch.listsNumbers(kind, state)) {
                makeRoom(state.length / Integer.BYTES);
                ByteBuffer list = ByteBuffer.wrap(state).order(ByteOrder.LITTLE_ENDIAN);
                for (int at = 1; at < state.length; at += Integer.BYTES) {
                    numbers[numberCount++] = Integer.toUnsignedLong(list.getInt(at));
                }
            } else if (state != null) {
                decoded = DecodedSketch.of(kind, state);
                Optional<int[]> sparse = decoded.sparseNumbers();
                if (sparse.isPresent()) {
                    makeRoom(sparse.get().length);
                    for (int number : sparse.get()) {
                        numbers[numberCount++] = Integer.toUnsignedLong(number);
                    }
                    decoded = null;
                } else {
                    grow(decoded.bytes());
                }
            }
            states.add(decoded);
            return numberCount;
        }

        private void makeRoom(int more) {
            if (numberCount + more > numbers.length) {
                numbers = Arrays.copyOf(numbers, 2 * (numberCount + more));
            }
        }

        @Override
        void endBlock(int block, int count) {
            super.endBlock(block, count);
            boolean any = states.stream().anyMatch(Objects::nonNull);
            sketches.states().add(any ? new ArrayList<>(states) : List.of());
            grow(sketches.numbers().set(block, numbers, numberCount) + (any ? (long) Integer.BYTES * count : 0));
            states.clear();
            numberCount = 0;
        }

        @Override
        InMemoryTable.Column finish() {
            return new InMemoryTable.Column(values, Optional.empty(), Optional.empty(), Optional.of(sketches), bytes);
        }
    }
}
