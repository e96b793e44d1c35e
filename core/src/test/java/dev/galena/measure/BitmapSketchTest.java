package dev.galena.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class BitmapSketchTest {
    @ParameterizedTest
    @CsvSource({"0, 1", "100, 50", "300, 4294967296", "20000, 70000", "1100000, 5000000"})
    void keepsEachNumberOnce(int count, long bound) {
        BitmapSketch sketch = new BitmapSketch();
        RoaringBitmap expected = new RoaringBitmap();
        new Random(1).longs(count, 0, bound).forEach(number -> {
            String text = Long.toString(number);
            sketch.add(text, 0, text.length());
            expected.add((int) number);
        });

        BitmapSketch restored = new BitmapSketch();
        restored.merge(sketch.toBytes().flip());

        assertThat(restored.toBitmap().toArray()).isEqualTo(expected.toArray());
    }
}
