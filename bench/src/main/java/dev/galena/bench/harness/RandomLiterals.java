package dev.galena.bench.harness;

import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Draws the literals of statements from a seeded generator. A hash of the text sets a quarter of all statements aside
 * for warming up, so no warm-up ever asks a statement that is timed.
 */
public final class RandomLiterals {
    private static final int ATTEMPTS = 200;
    private static final int WARM_UP_ONE_IN = 4;

    private final Random random;
    private final Kind kind;
    private final Set<String> seen = new HashSet<>();
    private int repeats;

    private enum Kind {
        VARIED,
        TYPICAL,
        WARM_UP
    }

    private RandomLiterals(long seed, Kind kind) {
        random = new Random(seed);
        this.kind = kind;
    }

    public static RandomLiterals varied(long seed) {
        return new RandomLiterals(seed, Kind.VARIED);
    }

    /** Draws only the statements that the other generators never draw. They may repeat. */
    public static RandomLiterals warmUp(long seed) {
        return new RandomLiterals(seed, Kind.WARM_UP);
    }

    /**
     * Every range has the middle length, so that a few runs of a slow peer do as much work as the median of many runs.
     */
    public static RandomLiterals typical(long seed) {
        return new RandomLiterals(seed, Kind.TYPICAL);
    }

    /** Returns a statement that has not been drawn before. If it finds none, it repeats one and counts that. */
    public String statement(BenchQuery query) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            String sql = draw(query);
            if (kind == Kind.WARM_UP || seen.add(sql)) {
                return sql;
            }
        }
        String sql = draw(query);
        if (!seen.add(sql)) {
            repeats++;
        }
        return sql;
    }

    private String draw(BenchQuery query) {
        return Stream.generate(() -> query.sql().apply(this))
                .limit(ATTEMPTS)
                .filter(sql -> isForWarmUp(sql) == (kind == Kind.WARM_UP))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(query.name() + " has too few different statements."));
    }

    private static boolean isForWarmUp(String sql) {
        return new SplittableRandom(sql.hashCode()).nextInt(WARM_UP_ONE_IN) == 0;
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
        return kind == Kind.TYPICAL ? (min + max) / 2 : between(min, max);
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
