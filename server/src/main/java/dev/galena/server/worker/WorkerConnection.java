package dev.galena.server.worker;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/**
 * One end of a connection between the server and its worker, which carries one call at a time. The server sends
 * {@code MODEL} if the model has changed, then {@code CALL} and {@code ARGUMENTS}. The worker sends any {@code ROWS},
 * and then {@code RESULT} or {@code FAILURE}. For one thread.
 */
final class WorkerConnection implements AutoCloseable {
    private static final int MAX_MESSAGE_BYTES = 64 << 20;
    private static final int BUFFER = 32 << 10;
    private static final Kind[] KINDS = Kind.values();
    private static final ObjectMapper JSON = new ObjectMapper()
            .registerModule(new Jdk8Module())
            .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE);

    private final SocketChannel socket;
    private final DataInputStream input;
    private final DataOutputStream output;
    private long modelSent = -1;

    enum Kind {
        MODEL,
        CALL,
        ARGUMENTS,
        ROWS,
        RESULT,
        FAILURE
    }

    /** The type is the class of the arguments that follow. */
    record Header(long id, long catalogVersion, String type) {}

    WorkerConnection(SocketChannel socket) {
        this.socket = socket;
        input = new DataInputStream(new BufferedInputStream(Channels.newInputStream(socket), BUFFER));
        output = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(socket), BUFFER));
    }

    void sendCall(long id, WorkerCall<?> call, WorkerHost host) throws IOException {
        ModelText model = host.modelText();
        if (model.number() != modelSent) {
            send(Kind.MODEL, model);
            modelSent = model.number();
        }
        send(Kind.CALL, new Header(id, host.catalogVersion(), call.getClass().getName()));
        send(Kind.ARGUMENTS, call);
        flush();
    }

    void send(Kind kind, Object value) throws IOException {
        sendBytes(kind, JSON.writeValueAsBytes(value));
    }

    // Both ends are the same build, so a kind's position is stable.
    @SuppressWarnings("EnumOrdinal")
    void sendBytes(Kind kind, byte[] bytes) throws IOException {
        checkSize(bytes.length);
        output.writeByte(kind.ordinal());
        output.writeInt(bytes.length);
        output.write(bytes);
    }

    static void checkSize(long bytes) {
        if (bytes > MAX_MESSAGE_BYTES) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED, "A row of the answer is too large to send. Select shorter values.");
        }
    }

    void flush() throws IOException {
        output.flush();
    }

    /** Waits for the next message. Read its content next. */
    Kind next() throws IOException {
        int kind = input.readUnsignedByte();
        if (kind >= KINDS.length) {
            throw new IOException("Unknown message " + kind);
        }
        return KINDS[kind];
    }

    <T> T read(Class<T> type) throws IOException {
        return JSON.readValue(readBytes(), type);
    }

    byte[] readBytes() throws IOException {
        int length = input.readInt();
        if (length < 0 || length > MAX_MESSAGE_BYTES) {
            throw new IOException("A message of " + length + " bytes");
        }
        byte[] bytes = new byte[length];
        input.readFully(bytes);
        return bytes;
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
