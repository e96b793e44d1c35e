package dev.galena.bench.data;

import dev.galena.sql.Sql;
import java.util.List;

/** SQL for random values that depend only on the row number {@code i} and a stream, whatever the threads do. */
final class SeededSql {
    private static final int STREAMS = 64;

    private SeededSql() {}

    /** From 0 up to the bound, each as likely. */
    static String uniform(int stream, long bound) {
        return "CAST(hash(i * " + STREAMS + " + " + stream + ") % " + bound + " AS BIGINT)";
    }

    /** From 0 up to the bound, with half of the rows in the first quarter of the values. */
    static String skewed(int stream, long bound) {
        return "CAST(floor(" + bound + " * pow(" + uniform(stream, 1L << 30) + " / " + (1L << 30) + ", 2)) AS BIGINT)";
    }

    static String element(List<String> values, String index) {
        return "[" + Sql.list(values, Sql::text) + "][1 + " + index + "]";
    }
}
