package dev.galena.server.postgres.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Messages to a client that are yet to be sent. One that is left unfinished, as by a fault, is dropped. */
public final class BackendMessageWriter {
    private static final int USUAL_BYTES = 1 << 13;
    private static final int KEPT_BYTES = 1 << 17;

    private ByteBuffer buffer = ByteBuffer.allocate(USUAL_BYTES);
    private int finished;

    public BackendMessageWriter begin(char type) {
        buffer.position(finished);
        return letter(type).integer(0);
    }

    public BackendMessageWriter letter(char letter) {
        room(1).put((byte) letter);
        return this;
    }

    public BackendMessageWriter count(int count) {
        room(Short.BYTES).putShort((short) count);
        return this;
    }

    public BackendMessageWriter integer(int number) {
        room(Integer.BYTES).putInt(number);
        return this;
    }

    public BackendMessageWriter bytes(byte[] bytes) {
        room(bytes.length).put(bytes);
        return this;
    }

    /** Text that ends with a zero byte, and so cannot hold one. */
    public BackendMessageWriter text(String text) {
        return bytes(text.replace('\0', '\uFFFD').getBytes(UTF_8)).letter('\0');
    }

    public void end() {
        buffer.putInt(finished + 1, buffer.position() - finished - 1);
        finished = buffer.position();
    }

    /** The one byte that answers a request for encryption. */
    public void answer(char letter) {
        letter(letter);
        finished = buffer.position();
    }

    public void error(PostgresException postgresException) {
        report('E', "ERROR", postgresException);
    }

    /** An error after which the connection closes. */
    public void fatal(PostgresException postgresException) {
        report('E', "FATAL", postgresException);
    }

    public void warning(SqlState state, String message) {
        report('N', "WARNING", new PostgresException(state, message));
    }

    public void notice(String message) {
        report('N', "NOTICE", new PostgresException(SqlState.SUCCESS, message));
    }

    private void report(char type, String severity, PostgresException postgresException) {
        begin(type).letter('S').text(severity).letter('V').text(severity);
        letter('C').text(postgresException.state().code()).letter('M').text(postgresException.getMessage());
        if (!postgresException.routine().isEmpty()) {
            letter('R').text(postgresException.routine());
        }
        letter('\0').end();
    }

    int size() {
        return finished;
    }

    /** The finished messages, valid until the next is begun. */
    ByteBuffer take() {
        ByteBuffer taken = ByteBuffer.wrap(buffer.array(), 0, finished);
        buffer = buffer.capacity() > KEPT_BYTES ? ByteBuffer.allocate(USUAL_BYTES) : buffer.clear();
        finished = 0;
        return taken;
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            int needed = Math.addExact(buffer.position(), bytes);
            buffer =
                    ByteBuffer.allocate(Math.max(needed, 2 * buffer.capacity())).put(buffer.flip());
        }
        return buffer;
    }
}
