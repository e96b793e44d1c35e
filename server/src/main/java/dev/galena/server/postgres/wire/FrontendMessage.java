package dev.galena.server.postgres.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Optional;

/** One message from a client, read from front to back. Reading past its end is a {@link PostgresException}. */
public final class FrontendMessage {
    private final char type;
    private final ByteBuffer body;
    private final Optional<PostgresException> rejection;

    private FrontendMessage(char type, ByteBuffer body, Optional<PostgresException> rejection) {
        this.type = type;
        this.body = body;
        this.rejection = rejection;
    }

    static FrontendMessage of(char type, byte[] body) {
        return new FrontendMessage(type, ByteBuffer.wrap(body), Optional.empty());
    }

    /** A message whose body was not read from the socket. Any attempt to read it throws the given error. */
    static FrontendMessage rejected(char type, PostgresException why) {
        return new FrontendMessage(type, ByteBuffer.allocate(0), Optional.of(why));
    }

    public char type() {
        return type;
    }

    public int size() {
        return body.limit();
    }

    /** A copy that reads from the start, and has its own position. */
    public FrontendMessage duplicate() {
        return new FrontendMessage(type, body.duplicate().rewind(), rejection);
    }

    public char int8() {
        return (char) Byte.toUnsignedInt(requireRemaining(1).get());
    }

    public int int16() {
        return Short.toUnsignedInt(requireRemaining(Short.BYTES).getShort());
    }

    public int int32() {
        return requireRemaining(Integer.BYTES).getInt();
    }

    public byte[] bytes(int length) {
        requireRemaining(length);
        byte[] bytes = new byte[length];
        body.get(bytes);
        return bytes;
    }

    public byte[] rest() {
        return bytes(body.remaining());
    }

    /** Text that ends with a zero byte. */
    public String text() {
        int end = body.position();
        while (end < body.limit() && body.get(end) != 0) {
            end++;
        }
        byte[] bytes = bytes(end - body.position());
        int8();
        return utf8(bytes);
    }

    public void requireEnd() {
        if (requireRemaining(0).hasRemaining()) {
            throw PostgresException.violation("A message is longer than its contents.");
        }
    }

    /** Refuses bytes that are not UTF-8, since replacing them would silently change a filter's value. */
    public static String utf8(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException malformed) {
            throw new PostgresException(
                    SqlState.INVALID_ENCODING, "The text is not UTF-8, which is the only encoding here.");
        }
    }

    private ByteBuffer requireRemaining(int length) {
        if (rejection.isPresent()) {
            throw rejection.get();
        }
        if (length < 0 || length > body.remaining()) {
            throw PostgresException.violation("A message is shorter than its contents.");
        }
        return body;
    }
}
