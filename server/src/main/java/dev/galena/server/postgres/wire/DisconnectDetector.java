package dev.galena.server.postgres.wire;

import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/**
 * An input stream that can detect a disconnect while its reader is busy with a query. Only a read shows that a socket
 * has closed, so {@link #hasEnded} reads ahead on another thread. A quick query ends before that is called, and so pays
 * for no second thread.
 */
final class DisconnectDetector extends InputStream {
    private static final int CHUNK_BYTES = 1 << 16;
    private static final int MAX_CHUNKS = 16;

    private final InputStream source;
    private final Executor threads;

    /** What was read ahead, in order. A chunk of length zero marks the end of the stream. */
    private final Deque<CompletableFuture<ByteBuffer>> chunks = new ArrayDeque<>();

    private volatile boolean stopped;

    DisconnectDetector(InputStream source, Executor threads) {
        this.source = source;
        this.threads = threads;
    }

    /** Never blocks. Call it repeatedly, and not during a read. */
    synchronized boolean hasEnded() {
        CompletableFuture<ByteBuffer> last = chunks.peekLast();
        if (last != null && (!last.isDone() || last.join().limit() == 0)) {
            return last.isDone() && last.join().limit() == 0;
        }
        if (chunks.size() < MAX_CHUNKS) {
            try {
                chunks.add(CompletableFuture.supplyAsync(this::readChunk, threads));
            } catch (RejectedExecutionException shuttingDown) {
                return true;
            }
        }
        return false;
    }

    /** Ends the stream at the next timeout of its socket. */
    void stop() {
        stopped = true;
    }

    private int readSource(byte[] into, int offset, int length) throws IOException {
        while (true) {
            try {
                return source.read(into, offset, length);
            } catch (SocketTimeoutException idle) {
                if (stopped) {
                    return -1;
                }
            }
        }
    }

    private ByteBuffer readChunk() {
        byte[] bytes = new byte[CHUNK_BYTES];
        try {
            return ByteBuffer.wrap(bytes, 0, Math.max(0, readSource(bytes, 0, bytes.length)));
        } catch (IOException broken) {
            return ByteBuffer.allocate(0);
        }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        CompletableFuture<ByteBuffer> first;
        synchronized (this) {
            first = chunks.peekFirst();
        }
        if (first == null) {
            return readSource(into, offset, length);
        }
        ByteBuffer chunk = first.join();
        if (chunk.limit() == 0) {
            return -1;
        }
        int count = Math.min(length, chunk.remaining());
        chunk.get(into, offset, count);
        synchronized (this) {
            if (!chunk.hasRemaining()) {
                chunks.removeFirst();
            }
        }
        return count;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }
}
