package dev.galena.server.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowBufferTest {
    @Test
    void unreadAnswersWithLargeRowsLeaveHeapForSmallOnes(@TempDir Path folder) {
        RowBuffer.Disk disk = new RowBuffer.Disk(folder, new SpillLimit(1 << 30), new AtomicLong());
        RowBuffer.Heap heap = new RowBuffer.Heap(30 << 20, new AtomicLong());
        String large = "x".repeat(2 << 20);
        try (RowBuffer first = new RowBuffer(disk, heap);
                RowBuffer second = new RowBuffer(disk, heap);
                RowBuffer small = new RowBuffer(disk, heap)) {
            first.add(page(large));
            second.add(page(large));
            try (RowBuffer third = new RowBuffer(disk, heap)) {
                assertThatThrownBy(() -> third.add(page(large)))
                        .isInstanceOfSatisfying(
                                GalenaException.class,
                                fault -> assertThat(fault.code()).isEqualTo(ErrorCode.BUSY));
            }
            small.add(page("small"));
            // A buffer that has reserved its heap keeps it.
            second.add(page("more"));
            assertThat(small.next().get(0)).containsExactly("small");
            assertThat(second.next().get(0)).containsExactly(large);
            assertThat(second.next().get(0)).containsExactly("more");
        }
        assertThat(heap.used()).hasValue(0);
        assertThat(disk.used()).hasValue(0);
    }

    private static byte[] page(String value) {
        ByteArrayBuffer page = new ByteArrayBuffer();
        ValueCodec.writeList(page, List.of(value));
        return page.take();
    }
}
