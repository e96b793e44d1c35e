package dev.galena.server.postgres.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Buffers the messages to a client. A message that is begun but not ended, as after an exception, is dropped. */
public final class BackendMessageWriter {
    private static final int INITIAL_BYTES = 1 << 13;
    private static final int MAX_RETAINED_BYTES = 1 << 17;

    private ByteBuffer buffer = ByteBuffer.allocate(INITIAL_BYTES);
    private int finished;
    private Consumer<PostgresException> errorListener = error -> {};

    /** Sets who is told of each error after which the connection goes on. */
    public void onError(Consumer<PostgresException> listener) {
        errorListener = listener;
    }

    public BackendMessageWriter begin(char type) {
        buffer.position(finished);
        return int8(type).int32(0);
    }

    public BackendMessageWriter int8(char value) {
        reserve(1).put((byte) value);
        return this;
    }

    public BackendMessageWriter int16(int count) {
        reserve(Short.BYTES).putShort((short) count);
        return this;
    }

    public BackendMessageWriter int32(int number) {
        reserve(Integer.BYTES).putInt(number);
        return this;
    }

    public BackendMessageWriter bytes(byte[] bytes) {
        reserve(bytes.length).put(bytes);
        return this;
    }

    /** Writes text and a terminating zero byte. Any zero within the text is replaced. */
    public BackendMessageWriter text(String text) {
        return bytes(text.replace('\0', '\uFFFD').getBytes(UTF_8)).int8('\0');
    }

    public void end() {
        buffer.putInt(finished + 1, buffer.position() - finished - 1);
        finished = buffer.position();
    }

    /** The one byte that answers a request for encryption. */
    public void encryptionResponse(char value) {
        int8(value);
        finished = buffer.position();
    }

    public void error(PostgresException error) {
        errorListener.accept(error);
        report('E', "ERROR", error);
    }

    /** An error after which the connection closes. */
    public void fatal(PostgresException error) {
        report('E', "FATAL", error);
    }

    public void warning(SqlState state, String message) {
        report('N', "WARNING", new PostgresException(state, message));
    }

    public void notice(String message) {
        report('N', "NOTICE", new PostgresException(SqlState.SUCCESS, message));
    }

    private void report(char type, String severity, PostgresException error) {
        begin(type).int8('S').text(severity).int8('V').text(severity);
        int8('C').text(error.state().code()).int8('M').text(error.getMessage());
        if (!error.routine().isEmpty()) {
            int8('R').text(error.routine());
        }
        int8('\0').end();
    }

    int size() {
        return finished;
    }

    /** The finished messages, valid until the next is begun. */
    ByteBuffer take() {
        ByteBuffer taken = ByteBuffer.wrap(buffer.array(), 0, finished);
        buffer = buffer.capacity() > MAX_RETAINED_BYTES ? ByteBuffer.allocate(INITIAL_BYTES) : buffer.clear();
        finished = 0;
        return taken;
    }

    private ByteBuffer reserve(int bytes) {
        if (buffer.remaining() < bytes) {
            int needed = Math.addExact(buffer.position(), bytes);
            buffer =
                    ByteBuffer.allocate(Math.max(needed, 2 * buffer.capacity())).put(buffer.flip());
        }
        return buffer;
    }
}
