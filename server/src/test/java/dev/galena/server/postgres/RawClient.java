package dev.galena.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.StringPreparation;
import dev.galena.server.auth.ScramVerifier;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A client that sends whatever bytes a test wants, for what no driver would send. */
final class RawClient implements AutoCloseable {
    static final int VERSION = 3 << 16;

    /** The slow part of a login, by salt. */
    private static final Map<String, byte[]> SALTED = new ConcurrentHashMap<>();

    private final Socket socket;
    private final DataInputStream input;
    private final List<Reply> seen = new ArrayList<>();

    record Reply(char type, byte[] body) {
        String text() {
            return new String(body, UTF_8);
        }

        /** Its type; with the SQLSTATE of an error, the status when ready, a command's tag, or a row's first value. */
        @Override
        public String toString() {
            return switch (type) {
                case 'E' -> "E:" + text().substring(text().indexOf("\0C") + 2).substring(0, 5);
                case 'Z', 'C' -> type + ":" + text().replace("\0", "");
                case 'D' ->
                    "D:" + new String(body, 6, Math.max(0, ByteBuffer.wrap(body).getInt(2)), UTF_8);
                default -> String.valueOf(type);
            };
        }
    }

    RawClient(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(30_000);
        input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    static RawClient loggedIn(int port) throws IOException {
        RawClient raw = new RawClient(port);
        assertThat(raw.sendStartup(VERSION, "user", "admin", "").logIn(PostgresFixture.PASSWORD))
                .endsWith("Z:I");
        return raw;
    }

    /** Strings end with a zero byte; a Short takes two bytes, an Integer four and a Character one. */
    static byte[] bytes(Object... parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Object part : parts) {
            bytes.writeBytes(
                    part instanceof String text
                            ? (text + "\0").getBytes(UTF_8)
                            : part instanceof Short number
                                    ? ByteBuffer.allocate(2).putShort(number).array()
                                    : part instanceof Integer number
                                            ? ByteBuffer.allocate(4)
                                                    .putInt(number)
                                                    .array()
                                            : part instanceof Character letter
                                                    ? new byte[] {(byte) letter.charValue()}
                                                    : (byte[]) part);
        }
        return bytes.toByteArray();
    }

    static byte[] startupMessage(Object... parts) {
        byte[] body = bytes(parts);
        return bytes(body.length + 4, body);
    }

    static byte[] message(char type, Object... parts) {
        return bytes(type, startupMessage(parts));
    }

    RawClient write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    RawClient sendStartup(Object... parts) throws IOException {
        return write(startupMessage(parts));
    }

    RawClient send(char type, Object... parts) throws IOException {
        return write(message(type, parts));
    }

    RawClient parse(String name, String sql) throws IOException {
        return send('P', name, sql, (short) 0);
    }

    RawClient bind(String portal, String statement) throws IOException {
        return send('B', portal, statement, (short) 0, (short) 0, (short) 0);
    }

    String sync() throws IOException {
        return send('S').untilReady();
    }

    String query(String sql) throws IOException {
        return send('Q', sql).untilReady();
    }

    String logIn(String password) throws IOException {
        Reply offer = read();
        offer = offer.type() == 'v' ? read() : offer;
        if (offer.type() != 'R') {
            return offer.toString();
        }
        byte[] first = "n,,n=,r=nonce".getBytes(UTF_8);
        String challenge =
                send('p', "SCRAM-SHA-256", first.length, first).read().text().substring(4);
        String[] parts = challenge.split(",", -1);
        byte[] salted = SALTED.computeIfAbsent(
                parts[1] + password,
                key -> ScramFunctions.saltedPassword(
                        ScramVerifier.MECHANISM,
                        StringPreparation.POSTGRESQL_PREPARATION,
                        password.toCharArray(),
                        ScramVerifier.decode(parts[1].substring(2)),
                        Integer.parseInt(parts[2].substring(2))));
        byte[] key = ScramFunctions.clientKey(ScramVerifier.MECHANISM, salted);
        String signed = "c=biws," + parts[0];
        byte[] proof = ScramFunctions.clientProof(
                key,
                ScramFunctions.clientSignature(
                        ScramVerifier.MECHANISM,
                        ScramFunctions.storedKey(ScramVerifier.MECHANISM, key),
                        "n=,r=nonce," + challenge + "," + signed));
        return send('p', (Object) (signed + ",p=" + Base64.getEncoder().encodeToString(proof)).getBytes(UTF_8))
                .untilReady();
    }

    char readByte() throws IOException {
        return (char) input.readUnsignedByte();
    }

    Reply read() throws IOException {
        Reply reply = new Reply(readByte(), input.readNBytes(input.readInt() - 4));
        seen.add(reply);
        return reply;
    }

    /** The latest reply of a type. */
    Reply last(char type) {
        return seen.stream()
                .filter(reply -> reply.type() == type)
                .reduce((first, second) -> second)
                .orElseThrow();
    }

    /** The replies up to ReadyForQuery or the end of the connection, without ParameterStatus. */
    String untilReady() throws IOException {
        List<String> replies = new ArrayList<>();
        try {
            for (char type = 0; type != 'Z'; ) {
                Reply reply = read();
                type = reply.type();
                if (type != 'S') {
                    replies.add(reply.toString());
                }
            }
        } catch (EOFException | SocketException closed) {
            replies.add("closed");
        }
        return String.join(" ", replies);
    }

    /** Sends its last bytes, and reads until the server closes. It fails if the server never does. */
    String finishWith(byte[] bytes) throws IOException {
        try {
            write(bytes).socket.shutdownOutput();
            return new String(input.readAllBytes(), UTF_8);
        } catch (SocketException closedEarly) {
            return "";
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
