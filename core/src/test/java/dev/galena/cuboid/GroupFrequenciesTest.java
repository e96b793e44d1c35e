package dev.galena.cuboid;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GroupFrequenciesTest {
    @ParameterizedTest
    @CsvSource({"30, 1", "40000, 1", "5000000, 1", "300000, 3", "50000000, 8"})
    void estimatesTheGroupsOfMoreAndFewerRows(int values, int skew) {
        SplittableRandom random = new SplittableRandom(1);
        long[] rows = LongStream.generate(() -> (long) (values * Math.pow(random.nextDouble(), skew)))
                .map(value -> new SplittableRandom(value).nextLong())
                .limit(1_000_000)
                .toArray();
        GroupFrequencies sample = new GroupFrequencies(Arrays.copyOf(rows, 50_000));
        for (int size : new int[] {5_000, 50_000, 1_000_000}) {
            long groups = Arrays.stream(rows, 0, size).distinct().count();
            assertThat(sample.groupsIn(size) / groups).as("%d rows", size).isBetween(0.7, 1.4);
        }
    }
}
