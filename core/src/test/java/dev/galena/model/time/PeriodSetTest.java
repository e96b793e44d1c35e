package dev.galena.model.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PeriodSetTest {
    @Test
    void agreesWithAPlainSet() {
        Random random = new Random(1);
        for (int round = 0; round < 2_000; round++) {
            Set<Integer> left = sample(random);
            Set<Integer> right = sample(random);
            PeriodSet first = PeriodSet.of(left);
            PeriodSet second = PeriodSet.of(right);

            assertMembers(first.union(second), period -> left.contains(period) || right.contains(period));
            assertMembers(first.intersect(second), period -> left.contains(period) && right.contains(period));
            assertMembers(first.minus(second), period -> left.contains(period) && !right.contains(period));
            assertThat(first.containsAll(second)).isEqualTo(left.containsAll(right));
            assertThat(first.overlaps(second)).isEqualTo(!Collections.disjoint(left, right));
            assertThat(PeriodSet.ALL.minus(PeriodSet.ALL.minus(first))).isEqualTo(first);
        }
    }

    @Test
    void joinsRangesThatTouchOrOverlap() {
        PeriodSet set = new PeriodSet(List.of(new PeriodRange(5, 9), new PeriodRange(1, 5), new PeriodRange(6, 7)));
        assertThat(set.ranges()).containsExactly(new PeriodRange(1, 9));
    }

    private static Set<Integer> sample(Random random) {
        double density = random.nextDouble();
        return IntStream.range(-8, 8)
                .filter(period -> random.nextDouble() < density)
                .boxed()
                .collect(Collectors.toSet());
    }

    private static void assertMembers(PeriodSet set, Predicate<Integer> member) {
        List<Integer> expected = IntStream.range(-9, 9).boxed().filter(member).toList();
        assertThat(set.periods()).isEqualTo(expected);
        assertThat(set.size()).isEqualTo(expected.size());
        assertThat(IntStream.range(-9, 9).filter(set::contains).boxed().toList())
                .isEqualTo(expected);
    }
}
