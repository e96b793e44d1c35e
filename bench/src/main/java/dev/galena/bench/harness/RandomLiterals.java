package dev.galena.bench.harness;

import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Draws the literals of statements from a seeded generator. */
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

    /**
     * Every range has the middle length, so that a few runs of a slow peer do as much work as the median of many runs.
     */
    public static RandomLiterals typical(long seed) {
        return new RandomLiterals(seed, true);
    }

    /** Returns a statement that has not been drawn before. If it finds none, it repeats one and counts that. */
    public String statement(BenchQuery query) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            String sql = query.sql().apply(this);
            if (seen.add(sql)) {
                return sql;
            }
        }
        repeats++;
        return query.sql().apply(this);
    }

    public int repeats() {
        return repeats;
    }

    /** Both bounds are included. */
    public int between(int min, int max) {
        return random.nextInt(min, max + 1);
    }

    /** The length of a range. Both bounds are included. */
    public int rangeLength(int min, int max) {
        return typical ? (min + max) / 2 : between(min, max);
    }

    public <T> T pick(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }

    public String literal(List<String> values) {
        return Sql.text(pick(values));
    }

    public String literalList(int count, List<String> values) {
        return Sql.list(sample(count, values), Sql::text);
    }

    /** Some of the values, each at most once, in random order. */
    public <T> List<T> sample(int count, List<T> values) {
        List<T> shuffled = new ArrayList<>(values);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, count);
    }
}
