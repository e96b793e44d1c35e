package dev.galena.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Random choices that a seed determines. */
final class SeededRandom {
    private static final Pattern CHOICE = Pattern.compile("\\{([^{}]*)}");

    private final SplittableRandom random;

    SeededRandom(long seed) {
        random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    int between(int least, int most) {
        return least + below(most - least + 1);
    }

    long nextLong() {
        return random.nextLong();
    }

    /** True with a probability that is given in percent. */
    boolean chance(int percent) {
        return below(100) < percent;
    }

    <T> T pick(List<T> options) {
        return options.get(below(options.size()));
    }

    String pick(String... options) {
        return pick(List.of(options));
    }

    /** The given number of different options, or all of them if there are fewer, in random order. */
    <T> List<T> sample(List<T> options, int count) {
        List<T> shuffled = new ArrayList<>(options);
        Collections.shuffle(shuffled, new Random(nextLong()));
        return new ArrayList<>(shuffled.subList(0, Math.min(count, shuffled.size())));
    }

    /** Replaces each <code>{a;b}</code> by one of its options. */
    String expand(String pattern) {
        return CHOICE.matcher(pattern)
                .replaceAll(
                        choice -> Matcher.quoteReplacement(pick(choice.group(1).split(";", -1))));
    }
}
