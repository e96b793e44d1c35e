package dev.galena.server.worker;

import java.nio.ByteBuffer;

/** A buffer that grows. The JDK's streams take a lock for each value, which would double the cost of sending rows. */
final class ByteArrayBuffer {
    private ByteBuffer buffer = ByteBuffer.allocate(4096);

    /** The buffer, with room for so many more bytes. */
    ByteBuffer reserve(int bytes) {
        if (buffer.remaining() < bytes) {
            long needed = (long) buffer.position() + bytes;
            WorkerConnection.checkSize(needed);
            buffer = ByteBuffer.allocate((int) Math.max(needed, 2L * buffer.capacity()))
                    .put(buffer.flip());
        }
        return buffer;
    }

    int size() {
        return buffer.position();
    }

    /** Returns the contents, and empties the buffer. */
    byte[] take() {
        byte[] bytes = new byte[buffer.position()];
        buffer.flip().get(bytes).clear();
        return bytes;
    }
}
