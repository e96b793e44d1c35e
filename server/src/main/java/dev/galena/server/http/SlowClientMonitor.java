package dev.galena.server.http;

import dev.galena.server.project.ServerLog;
import dev.galena.server.project.ServerThreads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import org.eclipse.jetty.io.AbstractEndPoint;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ssl.SslConnection;
import org.eclipse.jetty.server.Connector;

/**
 * Closes the connections of clients that send or read too slowly. The timeout applies to each request's headers, and to
 * each {@value #CHECKPOINT_BYTES} bytes of a body or an answer. The time that the server computes does not count.
 *
 * <p>Jetty has nothing that does this. Its idle timeout starts again with every byte. Its
 * {@code MinimumDataRateHandler} sees neither the TLS handshake nor the headers, counts the server's time, and fails a
 * client whose first packet is short.
 */
final class SlowClientMonitor implements AutoCloseable {
    private static final int CHECKPOINT_BYTES = 32 << 10;
    private static final Duration INTERVAL = Duration.ofMillis(100);

    private final Connector connector;
    private final Duration timeout;
    private final ExecutorService watchdog;
    private Map<EndPoint, Checkpoint> checkpoints = Map.of();

    /** A connection's counters when it last made enough progress, and how long the server has waited for it since. */
    private record Checkpoint(long bytes, long requests, Duration waited) {}

    SlowClientMonitor(Connector connector, Duration timeout, ServerLog log) {
        this.connector = connector;
        this.timeout = timeout;
        watchdog = ServerThreads.repeat("http-watch", INTERVAL, log, this::watch);
    }

    private void watch() {
        Map<EndPoint, Checkpoint> latest = new HashMap<>();
        for (EndPoint socket : connector.getConnectedEndPoints()) {
            Checkpoint checkpoint = advance(socket);
            if (checkpoint.waited().compareTo(timeout) > 0) {
                socket.close();
            } else {
                latest.put(socket, checkpoint);
            }
        }
        checkpoints = latest;
    }

    /**
     * Waiting is counted in timer ticks, not by the clock, so that a pause of this process is not charged to clients.
     */
    private Checkpoint advance(EndPoint socket) {
        Connection outer = socket.getConnection();
        Connection http =
                outer instanceof SslConnection tls ? tls.getSslEndPoint().getConnection() : outer;
        Checkpoint now = new Checkpoint(http.getBytesIn() + http.getBytesOut(), http.getMessagesIn(), Duration.ZERO);
        Checkpoint last = Objects.requireNonNullElse(checkpoints.get(socket), now);
        if (now.requests() != last.requests() || now.bytes() - last.bytes() >= CHECKPOINT_BYTES) {
            return now;
        }
        return isWaitedFor(socket)
                ? new Checkpoint(last.bytes(), last.requests(), last.waited().plus(INTERVAL))
                : last;
    }

    private static boolean isWaitedFor(EndPoint socket) {
        return socket.isFillInterested()
                || (socket instanceof AbstractEndPoint known
                        && known.getWriteFlusher().isPending());
    }

    @Override
    public void close() {
        ServerThreads.stop(watchdog);
    }
}
