package dev.galena.source.text;

import java.io.IOException;
import java.io.Reader;

/**
 * Passes text to FastCSV and keeps it, so that each row's lines can be taken as they were written.
 *
 * <p>FastCSV knows only doubled quotes. So this reader hides from it the quotes that are plain characters: those after a
 * backslash where that is the escape, and all of them where there is no quoting.
 */
final class RecordingReader extends Reader {
    static final char HIDDEN_QUOTE = '\uFFFF';

    private final Reader source;
    private final String escape;
    private final int limit;
    private final char[] chunk = new char[1 << 13];
    private final StringBuilder recorded = new StringBuilder();
    /** How many of the recorded characters were taken as lines. */
    private int taken;
    /** How many of the recorded characters were read. */
    private int position;

    private boolean afterBackslash;

    /** Whole lines. The text lacks the last line end, and {@code terminated} tells whether there was one. */
    record Lines(String text, boolean terminated) {}

    /** The text ends early once well over {@code limit} characters wait to be taken. That bounds the memory. */
    RecordingReader(Reader source, String escape, int limit) throws IOException {
        this.source = source;
        this.escape = escape;
        this.limit = limit;
        taken = has(0) && recorded.charAt(0) == '\uFEFF' ? 1 : 0;
        rewind();
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        if (!has(position - taken)) {
            return -1;
        }
        int count = Math.min(length, recorded.length() - position);
        recorded.getChars(position, position + count, buffer, offset);
        position += count;
        if (!escape.equals("\"")) {
            for (int index = offset; index < offset + count; index++) {
                if (buffer[index] == '"' && (escape.isEmpty() || afterBackslash)) {
                    buffer[index] = HIDDEN_QUOTE;
                }
                afterBackslash = buffer[index] == '\\' && !afterBackslash;
            }
        }
        return count;
    }

    /** Takes the next lines, or as many as there are. */
    Lines take(int lines) throws IOException {
        int length = 0;
        for (int left = lines; has(length); length++) {
            char next = recorded.charAt(taken + length);
            if (next == '\r' || next == '\n') {
                int end = next == '\r' && has(length + 1) && recorded.charAt(taken + length + 1) == '\n' ? 2 : 1;
                if (--left == 0) {
                    return take(length, end);
                }
                length += end - 1;
            }
        }
        return take(length, 0);
    }

    private Lines take(int length, int lineEnd) {
        String text = recorded.substring(taken, taken + length);
        taken += length + lineEnd;
        return new Lines(text, lineEnd > 0);
    }

    /** Makes the next read start at the first line that was not taken. */
    void rewind() {
        position = taken;
        afterBackslash = false;
    }

    /** Whether there is a character at this offset from the first one not taken. Records more of them if need be. */
    private boolean has(int offset) throws IOException {
        if (taken + offset == recorded.length() && offset <= limit + chunk.length) {
            recorded.delete(0, taken);
            position -= taken;
            taken = 0;
            recorded.append(chunk, 0, Math.max(0, source.read(chunk)));
        }
        return taken + offset < recorded.length();
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
