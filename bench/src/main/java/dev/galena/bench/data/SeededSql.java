package dev.galena.bench.data;

import dev.galena.sql.Sql;
import java.util.List;

/**
 * SQL for pseudo-random values. A value depends only on the row number {@code i} and a stream number, so it is the same
 * however threads are scheduled.
 */
final class SeededSql {
    private static final int STREAMS = 64;

    private SeededSql() {}

    /** A number from 0 up to but not including the bound, uniformly distributed. */
    static String uniform(int stream, long bound) {
        return "CAST(hash(i * " + STREAMS + " + " + stream + ") % " + bound + " AS BIGINT)";
    }

    /** A number in the same range, with half of the rows in the first quarter of the values. */
    static String skewed(int stream, long bound) {
        return "CAST(floor(" + bound + " * pow(" + uniform(stream, 1L << 30) + " / " + (1L << 30) + ", 2)) AS BIGINT)";
    }

    static String element(List<String> values, String index) {
        return "[" + Sql.list(values, Sql::text) + "][1 + " + index + "]";
    }
}
