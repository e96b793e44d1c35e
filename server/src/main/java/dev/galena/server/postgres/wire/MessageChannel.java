package dev.galena.server.postgres.wire;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** Reads and writes the messages on a client's socket. For one thread, except where a method says otherwise. */
public final class MessageChannel implements AutoCloseable {
    /** The largest message before login, as in PostgreSQL. */
    public static final int LOGIN_BYTES = 10_000;

    private static final int TLS_HANDSHAKE = 0x16;
    private static final int READ_BYTES = 1 << 15;
    private static final int WRITE_BYTES = 1 << 16;
    private static final int TLS_WAKE_MILLISECONDS = 250;
    private static final long NOT_WAITING = Long.MIN_VALUE;

    private final Socket socket;
    private final Executor threads;
    private final BackendMessageWriter writer = new BackendMessageWriter();
    private volatile Optional<SSLSocket> secured = Optional.empty();
    private OutputStream output;
    private DataInputStream input;
    private volatile Optional<DisconnectDetector> detector = Optional.empty();
    private volatile long receivingSince = NOT_WAITING;
    private volatile long sendingSince = NOT_WAITING;
    private long bytesToSkip;

    public MessageChannel(Socket socket, Executor threads) throws IOException {
        this.socket = socket;
        this.threads = threads;
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        // Reads are not buffered during startup, so that bytes sent before the TLS handshake cannot pass as encrypted.
        input = new DataInputStream(socket.getInputStream());
        output = socket.getOutputStream();
    }

    public InetAddress clientAddress() {
        return socket.getInetAddress();
    }

    public int clientPort() {
        return socket.getPort();
    }

    public BackendMessageWriter writer() {
        return writer;
    }

    public boolean isSecure() {
        return secured.isPresent();
    }

    /** The certificate that the client was shown. */
    public Optional<X509Certificate> certificate() {
        return secured.map(tls -> (X509Certificate) tls.getSession().getLocalCertificates()[0]);
    }

    /** Reads a startup message, which has no type byte. A client may also begin with a TLS handshake directly. */
    public FrontendMessage readStartup(Optional<SSLContext> tls) throws IOException {
        int first = input.readUnsignedByte();
        if (first == TLS_HANDSHAKE && tls.isPresent() && !isSecure()) {
            secure(tls.get(), new byte[] {TLS_HANDSHAKE});
            return readStartup(tls);
        }
        int length = first << 24 | input.readUnsignedByte() << 16 | input.readUnsignedShort();
        if (length < 2 * Integer.BYTES || length > LOGIN_BYTES) {
            throw PostgresException.violation(
                    "This port speaks PostgreSQL's protocol, and that was not its first message.");
        }
        return body('\0', length - Integer.BYTES);
    }

    public void startTls(SSLContext tls) throws IOException {
        secure(tls, new byte[0]);
    }

    private void secure(SSLContext tls, byte[] consumed) throws IOException {
        SSLSocket layer =
                (SSLSocket) tls.getSocketFactory().createSocket(socket, new ByteArrayInputStream(consumed), true);
        layer.setHandshakeApplicationProtocolSelector(
                (unused, offered) -> offered.contains("postgresql") ? "postgresql" : null);
        layer.startHandshake();
        secured = Optional.of(layer);
        input = new DataInputStream(layer.getInputStream());
        output = layer.getOutputStream();
    }

    /** Ends the startup phase. Later reads are buffered. */
    public void finishStartup() throws IOException {
        socket.setSoTimeout(isSecure() ? TLS_WAKE_MILLISECONDS : 0);
        DisconnectDetector watched = new DisconnectDetector(input, threads);
        detector = Optional.of(watched);
        input = new DataInputStream(new BufferedInputStream(watched));
    }

    /** Reads a message. One that exceeds the limit is rejected at once, and the next read skips its body. */
    public FrontendMessage read(int limit) throws IOException {
        try {
            if (bytesToSkip > 0) {
                receive(bytesToSkip, OutputStream.nullOutputStream());
                bytesToSkip = 0;
            }
            char type = (char) input.readUnsignedByte();
            receivingSince = System.nanoTime();
            long length = (long) input.readInt() - Integer.BYTES;
            if (length < 0) {
                throw PostgresException.violation("A message has an impossible length.");
            }
            if (length <= limit) {
                return body(type, (int) length);
            }
            bytesToSkip = length;
            return FrontendMessage.rejected(
                    type,
                    new PostgresException(
                            SqlState.LIMIT_EXCEEDED,
                            "The message has " + length + " bytes; the limit is " + limit
                                    + ". Put long lists of values in a table."));
        } finally {
            receivingSince = NOT_WAITING;
        }
    }

    private FrontendMessage body(char type, int length) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream(Math.min(length, READ_BYTES));
        receive(length, body);
        return FrontendMessage.of(type, body.toByteArray());
    }

    /**
     * Reads in pieces with a deadline each, so a slow network succeeds but a client that sends byte by byte times out.
     */
    private void receive(long length, OutputStream into) throws IOException {
        byte[] piece = new byte[(int) Math.min(length, READ_BYTES)];
        try {
            for (long left = length; left > 0; left -= piece.length) {
                int size = (int) Math.min(left, piece.length);
                receivingSince = System.nanoTime();
                input.readFully(piece, 0, size);
                into.write(piece, 0, size);
            }
        } finally {
            receivingSince = NOT_WAITING;
        }
    }

    /** Flushes if enough output is buffered. */
    public void flushIfFull() throws IOException {
        if (writer.size() >= WRITE_BYTES) {
            flush();
        }
    }

    public void flush() throws IOException {
        ByteBuffer bytes = writer.take();
        try {
            for (int start = 0; start < bytes.limit(); start += WRITE_BYTES) {
                sendingSince = System.nanoTime();
                output.write(bytes.array(), bytes.arrayOffset() + start, Math.min(WRITE_BYTES, bytes.limit() - start));
            }
        } finally {
            sendingSince = NOT_WAITING;
        }
    }

    /**
     * Whether the client has disconnected. It does not block. Another thread may call it, but only while the
     * connection's own thread is neither reading nor about to read.
     */
    public boolean isDisconnected() {
        return detector.map(DisconnectDetector::hasEnded).orElse(false);
    }

    /** How long the current piece of a partly received message has been awaited. Thread-safe. */
    public Duration receiveWait() {
        return waited(receivingSince);
    }

    /** How long the current write has been waiting for the client to read. Thread-safe. */
    public Duration sendWait() {
        return waited(sendingSince);
    }

    private static Duration waited(long since) {
        return since == NOT_WAITING ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
    }

    /** Makes reads end, but leaves the output open for a last message. Thread-safe. */
    public void stopReading() {
        if (isSecure() && detector.isPresent()) {
            // Shutting down the socket's input would make TLS close its output too.
            detector.get().stop();
            return;
        }
        try {
            socket.shutdownInput();
        } catch (IOException alreadyClosed) {
            close();
        }
    }

    /** Closes the plain socket, because closing the TLS layer would wait for a blocked write. Thread-safe. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
