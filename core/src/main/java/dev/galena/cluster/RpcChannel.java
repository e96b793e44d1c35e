package dev.galena.cluster;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.List;

/** The connection between Galena and its Spark JVM, on the loopback address. Any thread may send; one receives. */
final class RpcChannel implements AutoCloseable {
    /** The environment variable with the port, the secret that the Spark JVM says first, and the one that Galena answers. */
    static final String ADDRESS = "GALENA_SPARK_ADDRESS";

    private static final int GREETING_MILLISECONDS = 10_000;

    private final Socket socket;
    private final DataInputStream input;
    private final OutputStream output;

    /** What is sent. The number is that of a request. */
    sealed interface Message extends Serializable {}

    /** The first message: the credentials that the Spark JVM knows, so that they are kept out of logs and errors. */
    record Hello(List<String> secrets) implements Message {}

    record Ask(long number, SparkRequest<?> request) implements Message {}

    record Stop(long number) implements Message {}

    record Note(long number, String text) implements Message {}

    record Reply(long number, TaskResult<?> outcome) implements Message {}

    RpcChannel(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        output = socket.getOutputStream();
    }

    /** The same in both JVMs, whichever family of addresses they prefer. */
    static InetAddress loopback() throws IOException {
        return InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    }

    static void say(Socket socket, String secret) throws IOException {
        socket.getOutputStream().write(secret.getBytes(StandardCharsets.US_ASCII));
    }

    /** Whether the other end says a secret. Until it has, nothing is deserialized from it or told to it. */
    static boolean hears(Socket socket, String secret) {
        byte[] expected = secret.getBytes(StandardCharsets.US_ASCII);
        try {
            socket.setSoTimeout(GREETING_MILLISECONDS);
            boolean known = MessageDigest.isEqual(socket.getInputStream().readNBytes(expected.length), expected);
            socket.setSoTimeout(0);
            return known;
        } catch (IOException stranger) {
            return false;
        }
    }

    void send(Message message) throws IOException {
        byte[] bytes = MessageCodec.encode(message);
        synchronized (output) {
            output.write(bytes);
        }
    }

    Message receive() throws IOException {
        return (Message) MessageCodec.read(input);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
