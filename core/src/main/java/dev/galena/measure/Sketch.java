package dev.galena.measure;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A mergeable summary of a group's values. Small ones keep the values themselves, which takes less room. */
interface Sketch {
    /** The first byte of a state that lists its values. */
    byte LIST_FORMAT = 0;

    /** The first byte of a state in its library's format. */
    byte LIBRARY_FORMAT = 1;

    /** Adds the value written in a stretch of text. */
    void add(String text, int start, int end);

    void merge(ByteBuffer state);

    /** The state, up to the position of the buffer. */
    ByteBuffer toBytes();

    /** The answer, given the function's argument, if it has one. */
    double finish(String argument);

    static ByteBuffer wrap(byte[] state) {
        return ByteBuffer.wrap(state).order(ByteOrder.LITTLE_ENDIAN);
    }

    static ByteBuffer allocate(byte form, int bytes) {
        return ByteBuffer.allocate(1 + bytes).order(ByteOrder.LITTLE_ENDIAN).put(form);
    }
}
