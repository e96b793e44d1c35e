package dev.galena.query.memory;

import dev.galena.engine.ResultSpool;
import dev.galena.engine.Session;
import dev.galena.measure.DecodedSketch;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a {@link CuboidProjection} for one cuboid file or one source period, sorted by period and then by the key
 * columns. Immutable once loaded.
 */
final class InMemoryTable {
    static final int BLOCK_ROWS = 512;

    private static final int OVERHEAD = 1024;
    private static final int COLUMN_OVERHEAD = 48;

    private final List<Block> blocks = new ArrayList<>();
    private final NavigableMap<Integer, Integer> periodStarts = new TreeMap<>();
    private int rows;
    private long bytes = OVERHEAD;

    /** A run of rows, by column. */
    static final class Block {
        /** The dictionary codes, by key column. */
        final PackedColumn[] codes;

        /**
         * By key column: a bit for each code in the block, modulo 64. Since rows are sorted, a filter can skip most
         * blocks by these bits.
         */
        final long[] codeBits;

        /** By state; a state has numbers or sketches. */
        final PackedColumn[] numbers;

        final @Nullable DecodedSketch[][] sketches;

        private Block(int keys, int states) {
            codes = new PackedColumn[keys];
            codeBits = new long[keys];
            numbers = new PackedColumn[states];
            sketches = new DecodedSketch[states][0];
        }
    }

    private InMemoryTable() {}

    /** Fails with {@code LIMIT_EXCEEDED} as soon as it would take more bytes than allowed. */
    static InMemoryTable load(Session session, CuboidProjection projection, String select, long byteLimit) {
        InMemoryTable table = new InMemoryTable();
        Loader loader = table.new Loader(projection.dictionaries(), projection.states());
        new ResultSpool(session, select, projection.selectedTypes(), Long.MAX_VALUE).forEach(row -> {
            loader.append(row);
            if (table.bytes > byteLimit) {
                throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "Too large to hold in memory.");
            }
        });
        loader.endBlock();
        return table;
    }

    int rows() {
        return rows;
    }

    long bytes() {
        return bytes;
    }

    Block blockOf(int row) {
        return blocks.get(row / BLOCK_ROWS);
    }

    /** The first row of a period or, if it has none, of the next period that has rows. */
    int startOf(int period) {
        Map.Entry<Integer, Integer> start = periodStarts.ceilingEntry(period);
        return start == null ? rows : start.getValue();
    }

    /** Collects the rows of one block at a time. */
    private final class Loader {
        private final List<ColumnDictionary> dictionaries;
        private final List<InMemoryState> states;
        private final long[][] codes;
        private final long[][] numbers;
        private final @Nullable DecodedSketch[][] sketches;
        private final @Nullable String[] lastTexts;
        private int count;

        Loader(List<ColumnDictionary> dictionaries, List<InMemoryState> states) {
            this.dictionaries = dictionaries;
            this.states = states;
            codes = new long[dictionaries.size()][BLOCK_ROWS];
            numbers = new long[states.size()][BLOCK_ROWS];
            sketches = new DecodedSketch[states.size()][BLOCK_ROWS];
            lastTexts = new String[dictionaries.size()];
        }

        void append(ResultSet row) throws SQLException {
            int period = row.getInt(1);
            if (rows == 0 || period != periodStarts.lastKey()) {
                periodStarts.put(period, rows);
            }
            int column = 2;
            for (int key = 0; key < codes.length; key++) {
                String text = row.getString(column++);
                boolean repeated = count > 0 && Objects.equals(text, lastTexts[key]);
                codes[key][count] = repeated
                        ? codes[key][count - 1]
                        : text == null ? 0 : dictionaries.get(key).code(text);
                lastTexts[key] = text;
            }
            for (int state = 0; state < numbers.length; state++) {
                if (states.get(state).kind() == InMemoryState.Kind.SKETCH) {
                    String text = row.getString(column++);
                    DecodedSketch sketch = text == null
                            ? null
                            : DecodedSketch.of(states.get(state).sketch(), text);
                    sketches[state][count] = sketch;
                    bytes += sketch == null ? 0 : sketch.bytes();
                } else {
                    numbers[state][count] = states.get(state).read(row, column++);
                }
            }
            rows++;
            if (++count == BLOCK_ROWS) {
                endBlock();
            }
        }

        void endBlock() {
            Block block = new Block(codes.length, numbers.length);
            for (int key = 0; key < codes.length; key++) {
                block.codes[key] = pack(codes[key]);
                for (int i = 0; i < count; i++) {
                    block.codeBits[key] |= 1L << codes[key][i];
                }
            }
            for (int state = 0; state < numbers.length; state++) {
                block.numbers[state] = pack(numbers[state]);
                if (states.get(state).kind() == InMemoryState.Kind.SKETCH) {
                    block.sketches[state] = Arrays.copyOf(sketches[state], count);
                }
            }
            blocks.add(block);
            count = 0;
        }

        private PackedColumn pack(long[] values) {
            PackedColumn packed = PackedColumn.of(values, count);
            bytes += packed.bytes() + COLUMN_OVERHEAD;
            return packed;
        }
    }
}
