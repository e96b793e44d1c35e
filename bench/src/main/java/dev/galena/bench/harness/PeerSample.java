package dev.galena.bench.harness;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** A slow peer's answers to a few typical statements of a query, by statement, and its times. */
public record PeerSample(String peer, Map<String, ComparableResult> answers, LatencySamples times) {
    public static final String PARQUET = "DuckDB on Parquet";
    private static final int RUNS = 3;

    public static PeerSample onParquet(PlainDuckDb parquet, BenchQuery query) {
        return of(PARQUET, parquet, query);
    }

    public static PeerSample of(String peer, PlainDuckDb duck, BenchQuery query) {
        return of(peer, duck, query, RUNS);
    }

    public static PeerSample of(String peer, PlainDuckDb duck, BenchQuery query, int runs) {
        RandomLiterals typical = RandomLiterals.typical(query.name().hashCode());
        PeerSample sample = new PeerSample(peer, new LinkedHashMap<>(), new LatencySamples());
        for (int run = 0; run < runs; run++) {
            String sql = typical.statement(query);
            sample.answers.put(sql, sample.times.time(() -> duck.query(sql)));
        }
        return sample;
    }

    /** Fails unless Galena gives the same columns and rows. */
    public void requireSame(Function<String, ComparableResult> galena) {
        answers.forEach((sql, expected) -> galena.apply(sql).requireSame(expected, sql));
    }

    /** Fails unless Galena gives the same rows. */
    public void requireSameRows(Function<String, ComparableResult> galena) {
        answers.forEach((sql, expected) -> galena.apply(sql).requireSameRows(expected, sql));
    }
}
