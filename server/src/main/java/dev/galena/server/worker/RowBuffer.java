package dev.galena.server.worker;

import dev.galena.query.Answer;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the rows of a worker's reply in the server: in memory at first, and in a file once they are large. A client
 * gets its first row only when all have arrived, so a worker that dies later breaks no answer or cursor. For one
 * thread.
 */
final class RowBuffer implements Answer.Batches {
    static final String SPILL_ADVICE = "Add a filter or LIMIT";

    private static final int BYTES_IN_MEMORY = 1 << 20;
    /**
     * Roughly how many times larger a page becomes as Java objects. A reader holds those until it reads the next page.
     */
    private static final int GROWTH_WHEN_READ = 16;

    private final Disk disk;
    private final Heap heap;
    private final Deque<byte[]> inMemory = new ArrayDeque<>();
    private final Deque<Integer> lengthsOnDisk = new ArrayDeque<>();
    private Optional<FileChannel> file = Optional.empty();
    private long received;
    private long largestPage;
    private long reserved;
    private long written;
    private long read;

    /** The folder and the limit that all buffers share. */
    record Disk(Path folder, SpillLimit limit, AtomicLong used) {}

    /** The bytes of the server's heap that all buffers share. */
    record Heap(long limit, AtomicLong used) {}

    RowBuffer(Disk disk, Heap heap) {
        this.disk = disk;
        this.heap = heap;
    }

    void add(byte[] page) {
        received += page.length;
        largestPage = Math.max(largestPage, page.length);
        reserveHeap();
        if (received <= BYTES_IN_MEMORY) {
            inMemory.add(page);
            return;
        }
        written += page.length;
        if (disk.used().addAndGet(page.length) > disk.limit().bytes()) {
            throw disk.limit().exceeded(SPILL_ADVICE);
        }
        try {
            if (file.isEmpty()) {
                // Unix unlinks it at once, so not even a killed server leaves it behind.
                file = Optional.of(FileChannel.open(
                        Files.createTempFile(disk.folder(), "answer", ".tmp"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE));
            }
            Channels.newOutputStream(file.get()).write(page);
        } catch (IOException fault) {
            throw LocalFiles.failure("write in", disk.folder(), fault);
        }
        lengthsOnDisk.add(page.length);
    }

    /**
     * An answer may reserve heap only if as much again stays free, so large answers never shut out small ones. A single
     * answer always fits.
     */
    private void reserveHeap() {
        long needed = Math.min(Math.min(received, BYTES_IN_MEMORY) + GROWTH_WHEN_READ * largestPage, heap.limit() / 3);
        long more = needed - reserved;
        reserved = needed;
        if (more > 0 && heap.used().addAndGet(more) + needed > heap.limit()) {
            throw new GalenaException(
                    ErrorCode.BUSY,
                    "Answers that wait to be read fill their share of the server's memory. Close cursors, select shorter"
                            + " values, or give Java more, as with GALENA_OPTS=-Xmx4g.");
        }
    }

    @Override
    public List<List<@Nullable Object>> next() {
        ByteBuffer page = ByteBuffer.wrap(inMemory.isEmpty() ? nextFromDisk() : inMemory.remove());
        List<List<@Nullable Object>> rows = new ArrayList<>();
        while (page.hasRemaining()) {
            rows.add(ValueCodec.readList(page));
        }
        return rows;
    }

    private byte[] nextFromDisk() {
        if (lengthsOnDisk.isEmpty()) {
            return new byte[0];
        }
        byte[] page = new byte[lengthsOnDisk.remove()];
        try {
            new DataInputStream(Channels.newInputStream(file.orElseThrow().position(read))).readFully(page);
        } catch (IOException fault) {
            throw LocalFiles.failure("read in", disk.folder(), fault);
        }
        read += page.length;
        return page;
    }

    @Override
    public void close() {
        disk.used().addAndGet(-written);
        written = 0;
        heap.used().addAndGet(-reserved);
        reserved = 0;
        inMemory.clear();
        try {
            if (file.isPresent()) {
                file.get().close();
            }
        } catch (IOException fault) {
            throw LocalFiles.failure("write in", disk.folder(), fault);
        }
    }
}
