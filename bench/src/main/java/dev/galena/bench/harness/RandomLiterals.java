package dev.galena.bench.harness;

import dev.galena.bench.data.OrdersData;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Seeded literals for statements. */
public final class RandomLiterals {
    private static final int ATTEMPTS = 50;

    private final Random random;
    private final boolean typical;
    private final Set<String> seen = new HashSet<>();
    private int repeats;

    private RandomLiterals(long seed, boolean typical) {
        random = new Random(seed);
        this.typical = typical;
    }

    public static RandomLiterals varied(long seed) {
        return new RandomLiterals(seed, false);
    }

    /** Ranges have the middle length, so that a few runs of a slow peer do as much work as the median of many. */
    public static RandomLiterals typical(long seed) {
        return new RandomLiterals(seed, true);
    }

    /** A statement that has not been drawn before, unless hardly any are left. */
    public String statement(BenchQuery benchQuery) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            String sql = benchQuery.sql().apply(this);
            if (seen.add(sql)) {
                return sql;
            }
        }
        repeats++;
        return benchQuery.sql().apply(this);
    }

    public int repeats() {
        return repeats;
    }

    /** Both bounds are included. */
    public int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    /** A condition that selects a run of days. */
    public String days(int fewest, int most) {
        return days(fewest, most, OrdersData.DAYS);
    }

    public String days(int fewest, int most, int available) {
        int length = typical ? (fewest + most) / 2 : between(fewest, most);
        int from = between(0, available - length);
        return "dt >= DATE '" + OrdersData.date(from) + "' AND dt < DATE '" + OrdersData.date(from + length) + "'";
    }

    public <T> T pick(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }

    public String one(List<String> values) {
        return Sql.text(pick(values));
    }

    public String some(int count, List<String> values) {
        List<String> shuffled = new ArrayList<>(values);
        Collections.shuffle(shuffled, random);
        return Sql.list(shuffled.subList(0, count), Sql::text);
    }
}
