package dev.galena.query.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackedColumnTest {
    @Test
    void valuesOfEveryWidthComeBack() {
        Random random = new Random(1);
        for (int width = 0; width <= Long.SIZE; width++) {
            long least = width == Long.SIZE ? 0 : random.nextLong() >> 1;
            long mask = width == 0 ? 0 : -1L >>> -width;
            long[] values = random.longs(1 + random.nextInt(200))
                    .map(value -> least + (value & mask))
                    .toArray();
            PackedColumn column = new PackedColumn(1);
            column.set(0, values, values.length);

            long[] gathered = new long[values.length];
            column.gather(0, IntStream.range(0, values.length).toArray(), values.length, gathered);
            assertThat(gathered).isEqualTo(values);
            if (width <= Integer.SIZE) {
                int[] copied = new int[values.length];
                column.copy(0, 0, values.length, copied);
                assertThat(copied)
                        .isEqualTo(Arrays.stream(values)
                                .mapToInt(value -> (int) value)
                                .toArray());
            }
        }
    }
}
