package dev.galena.measure;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A mergeable summary of a group's values. A small one lists the values themselves, which takes less space. */
interface Sketch {
    /** The first byte of a state that lists its values. */
    byte LIST_FORMAT = 0;

    /** The first byte of a state in its library's format. */
    byte LIBRARY_FORMAT = 1;

    /** Adds the value that is written between two positions of a text. */
    void add(String text, int start, int end);

    void merge(ByteBuffer state);

    /** The serialized state, which ends at the buffer's position. */
    ByteBuffer toBytes();

    /** The aggregate's value. The argument is the fraction for a quantile, and is otherwise ignored. */
    double finish(String argument);

    static ByteBuffer wrap(byte[] state) {
        return ByteBuffer.wrap(state).order(ByteOrder.LITTLE_ENDIAN);
    }

    static ByteBuffer allocate(byte form, int bytes) {
        return ByteBuffer.allocate(1 + bytes).order(ByteOrder.LITTLE_ENDIAN).put(form);
    }
}
