package dev.galena.engine;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/**
 * The hash of rows, as SQL functions. It is part of the storage format, so no constant here may change. Each value is
 * first reduced to 64 bits, and {@link #ROW} combines those.
 */
final class HashFunctions {
    static final String ROW = "galena_hash";
    static final String FLOAT = "galena_hash_float";
    static final String DOUBLE = "galena_hash_double";
    static final String TEXT = "galena_hash_text";
    /** Takes bytes as hexadecimal digits, since Java functions cannot take a BLOB. */
    static final String HEX = "galena_hash_hex";

    private static final long MULTIPLIER = 0xd6e8feb86659fd93L;
    private static final long NULL_HASH = 0xbf58476d1ce4e5b9L;
    private static final long BYTES_SEED = 0xe17a1465L;
    private static final long LENGTH_MULTIPLIER = 0xc6a4a7935bd1e995L;

    private HashFunctions() {}

    private interface Reduction {
        long bits(DuckDBReadableVector values, long row);
    }

    static void register(Connection database) {
        // Adding zero turns -0 into 0, and every NaN has the same bits here.
        register(
                database,
                FLOAT,
                DuckDBColumnType.FLOAT,
                (values, row) -> Integer.toUnsignedLong(Float.floatToIntBits(values.getFloat(row) + 0.0f)));
        register(
                database,
                DOUBLE,
                DuckDBColumnType.DOUBLE,
                (values, row) -> Double.doubleToLongBits(values.getDouble(row) + 0.0));
        register(
                database,
                TEXT,
                DuckDBColumnType.VARCHAR,
                (values, row) -> reduce(values.getString(row).getBytes(StandardCharsets.UTF_8)));
        register(
                database,
                HEX,
                DuckDBColumnType.VARCHAR,
                (values, row) -> reduce(HexFormat.of().parseHex(values.getString(row))));
        try (var builder = DuckDBFunctions.scalarFunction();
                var bits = DuckDBLogicalType.of(DuckDBColumnType.BIGINT)) {
            builder.withName(ROW)
                    .withVarArgs(bits)
                    .withReturnType(DuckDBColumnType.BIGINT)
                    .withVectorizedFunction(HashFunctions::combine)
                    .register(database);
        } catch (SQLException fault) {
            throw DuckDbErrors.translate(fault);
        }
    }

    private static void register(Connection database, String name, DuckDBColumnType type, Reduction reduction) {
        try (var builder = DuckDBFunctions.scalarFunction()) {
            builder.withName(name)
                    .withParameter(type)
                    .withReturnType(DuckDBColumnType.BIGINT)
                    .withVectorizedFunction((input, output) -> {
                        DuckDBReadableVector values = input.vector(0);
                        for (long row = 0; row < values.rowCount(); row++) {
                            if (values.isNull(row)) {
                                output.setNull(row);
                            } else {
                                output.setLong(row, reduction.bits(values, row));
                            }
                        }
                    })
                    .register(database);
        } catch (SQLException fault) {
            throw DuckDbErrors.translate(fault);
        }
    }

    private static void combine(DuckDBDataChunkReader input, DuckDBWritableVector output) {
        long[] hashes = new long[(int) input.rowCount()];
        for (long column = 0; column < input.columnCount(); column++) {
            DuckDBReadableVector values = input.vector(column);
            for (int row = 0; row < hashes.length; row++) {
                hashes[row] = step(hashes[row]) ^ (values.isNull(row) ? NULL_HASH : mix(values.getLong(row)));
            }
        }
        for (int row = 0; row < hashes.length; row++) {
            // The last value was combined by a plain XOR. Without one more mix, differences could cancel out in sums.
            output.setLong(row, mix(hashes[row]));
        }
    }

    /** Takes the bytes as little-endian words, of which the last may be short. */
    private static long reduce(byte[] bytes) {
        long bits = BYTES_SEED ^ (bytes.length * LENGTH_MULTIPLIER);
        for (int start = 0; start < bytes.length; start += Long.BYTES) {
            long word = 0;
            for (int index = Math.min(start + Long.BYTES, bytes.length) - 1; index >= start; index--) {
                word = (word << Byte.SIZE) | Byte.toUnsignedLong(bytes[index]);
            }
            bits = (bits ^ word) * MULTIPLIER;
        }
        return bits;
    }

    private static long mix(long bits) {
        long mixed = step(step(bits));
        return mixed ^ (mixed >>> Integer.SIZE);
    }

    private static long step(long bits) {
        return (bits ^ (bits >>> Integer.SIZE)) * MULTIPLIER;
    }
}
