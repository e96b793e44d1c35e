package dev.galena.bench.data;

import dev.galena.bench.data.ExploreStatement.Filter;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Answers exploring statements without Galena, and fast enough to check them all. Sums and counts come from a table
 * that plain DuckDB has aggregated from the source. Distinct users are counted in the source's rows, each kept as one
 * number.
 */
public final class ExploreReference implements AutoCloseable {
    private static final List<String> DIMENSIONS = List.copyOf(OrdersData.VALUES.keySet());
    private static final int CODE_BITS = 6;
    private static final int CODE_MASK = (1 << CODE_BITS) - 1;
    private static final int USER_SHIFT = CODE_BITS * DIMENSIONS.size();

    private final OrdersSummary summary;
    private final List<long[]> days = new ArrayList<>();

    public ExploreReference(BenchRun bench) throws IOException {
        String row = "(CAST(substr(user_id, 3) AS BIGINT) << " + USER_SHIFT + ")"
                + DIMENSIONS.stream()
                        .map(column -> " + (CAST(enum_code(CAST(" + column + " AS ENUM("
                                + Sql.list(OrdersData.values(column), Sql::text) + "))) AS BIGINT) << " + shift(column)
                                + ")")
                        .collect(Collectors.joining());
        try (PlainDuckDb duck = new PlainDuckDb()) {
            for (Path file : OrdersData.of(bench).filesWithNextDay(bench)) {
                days.add(duck.longs("SELECT " + row + " FROM read_parquet(" + Sql.file(file) + ") ORDER BY 1"));
            }
        }
        summary = new OrdersSummary(bench);
    }

    private static int shift(String column) {
        return CODE_BITS * DIMENSIONS.indexOf(column);
    }

    public ComparableResult answer(ExploreStatement statement) {
        String sql = statement.sql();
        if (sql.contains(ExploreQueries.USERS)) {
            sql = sql.replace(ExploreQueries.USERS, userCounts(statement));
        }
        // A statement without an upper bound may have been asked before the last day arrived.
        return summary.answer(sql, statement.endDay());
    }

    /** An expression that gives each group its number of distinct users. */
    private String userCounts(ExploreStatement statement) {
        String column = statement.groups().get(0);
        List<String> values = OrdersData.values(column);
        BitSet[] users = new BitSet[values.size()];
        Arrays.setAll(users, code -> new BitSet());
        int groupShift = shift(column);
        int[] shifts = statement.filters().stream()
                .mapToInt(filter -> shift(filter.column()))
                .toArray();
        long[] passing = statement.filters().stream()
                .mapToLong(ExploreReference::passingCodes)
                .toArray();
        for (long[] day : days.subList(statement.firstDay(), statement.endDay())) {
            for (long row : day) {
                long passes = 1;
                for (int filter = 0; filter < shifts.length; filter++) {
                    passes &= passing[filter] >> ((row >> shifts[filter]) & CODE_MASK);
                }
                if (passes == 1) {
                    users[(int) (row >> groupShift) & CODE_MASK].set((int) (row >> USER_SHIFT));
                }
            }
        }
        return IntStream.range(0, values.size())
                .mapToObj(code -> " WHEN " + Sql.text(values.get(code)) + " THEN " + users[code].cardinality())
                .collect(Collectors.joining("", "CAST(CASE " + column, " END AS BIGINT)"));
    }

    private static long passingCodes(Filter filter) {
        return filter.passing().stream()
                .mapToLong(value -> 1L << OrdersData.values(filter.column()).indexOf(value))
                .sum();
    }

    @Override
    public void close() {
        summary.close();
    }
}
