package dev.galena.server.postgres;

import dev.galena.server.auth.Authenticator;
import dev.galena.server.auth.User;
import dev.galena.server.postgres.session.Backend;
import dev.galena.server.postgres.session.SessionServices;
import dev.galena.server.postgres.wire.MessageChannel;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.server.project.Endpoint;
import dev.galena.server.project.ServerThreads;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLContext;

/** The PostgreSQL port. Each connection has a thread. */
public final class PostgresServer implements AutoCloseable {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);

    /** How many connections past the limit are still accepted, since one may carry a request to cancel a query. */
    private static final int SPARE_CONNECTIONS = 16;

    private final Endpoint endpoint;
    private final Authenticator authenticator;
    private final SessionServices services;
    private final Timeouts timeouts;
    private final ServerSocket listener;
    private final Map<Integer, PostgresConnection> connections = new ConcurrentHashMap<>();
    private final AtomicInteger slotsInUse = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool(ServerThreads.named("postgres"));
    private final ExecutorService watchdog;

    public PostgresServer(
            Endpoint endpoint, Authenticator authenticator, SessionServices services, MeterRegistry meters) {
        this(endpoint, authenticator, services, meters, Timeouts.DEFAULT);
    }

    PostgresServer(
            Endpoint endpoint,
            Authenticator authenticator,
            SessionServices services,
            MeterRegistry meters,
            Timeouts timeouts) {
        this.endpoint = endpoint;
        this.authenticator = authenticator;
        this.services = services;
        this.timeouts = timeouts;
        try {
            listener = new ServerSocket(
                    endpoint.address().getPort(),
                    services.limits().connections(),
                    endpoint.address().getAddress());
        } catch (IOException fault) {
            throw endpoint.unavailable("--pg-port", fault);
        }
        meters.gauge("galena.postgres.connections", slotsInUse);
        watchdog = ServerThreads.repeat("postgres-watch", WATCH_INTERVAL, services.log(), this::watch);
        threads.execute(this::listen);
    }

    public int port() {
        return listener.getLocalPort();
    }

    private void listen() {
        int lastId = 0;
        while (!listener.isClosed()) {
            lastId = lastId % Integer.MAX_VALUE + 1;
            try {
                accept(listener.accept(), lastId);
            } catch (IOException | RuntimeException | OutOfMemoryError fault) {
                if (!listener.isClosed()) {
                    // Pauses, because an error such as too many open files would recur at once.
                    services.log().write("The PostgreSQL port could not take a connection: " + fault);
                    LockSupport.parkNanos(WATCH_INTERVAL.toNanos());
                }
            }
        }
    }

    private synchronized void accept(Socket socket, int id) throws IOException {
        try {
            MessageChannel channel = new MessageChannel(socket, threads);
            PostgresConnection connection = new PostgresConnection(channel, id, this);
            if (listener.isClosed()
                    || connections.size() - SPARE_CONNECTIONS
                            >= services.limits().connections()) {
                connection.sendFatal(listener.isClosed() ? shuttingDown() : tooManyConnections());
                channel.close();
                return;
            }
            connections.put(id, connection);
            threads.execute(() -> {
                try (channel) {
                    connection.serve();
                } finally {
                    connections.remove(id);
                }
            });
        } catch (IOException | RuntimeException | OutOfMemoryError fault) {
            connections.remove(id);
            socket.close();
            throw fault;
        }
    }

    private void watch() {
        connections.values().forEach(connection -> connection.enforceTimeouts(timeouts));
        connections.values().forEach(PostgresConnection::checkUser);
    }

    Optional<SSLContext> tls() {
        return endpoint.tls();
    }

    Authenticator authenticator() {
        return authenticator;
    }

    SessionServices services() {
        return services;
    }

    /** Counts a connection against the limit until {@link #releaseSlot}. Throws if the limit is reached. */
    void acquireSlot() {
        int limit = services.limits().connections();
        if (slotsInUse.getAndUpdate(count -> count < limit ? count + 1 : count) >= limit) {
            throw tooManyConnections();
        }
    }

    void releaseSlot() {
        slotsInUse.decrementAndGet();
    }

    void cancel(int id, byte[] key) {
        Optional.ofNullable(connections.get(id)).ifPresent(connection -> connection.cancel(key));
    }

    List<Backend> backendsOf(User user) {
        return connections.values().stream()
                .flatMap(connection -> connection.backendOf(user).stream())
                .toList();
    }

    private PostgresException tooManyConnections() {
        return new PostgresException(
                SqlState.TOO_MANY_CONNECTIONS,
                "The server has " + services.limits().connections()
                        + " connections, which is its limit. Close some, or raise --max-connections.");
    }

    private static PostgresException shuttingDown() {
        return new PostgresException(SqlState.SHUTDOWN, "The server is shutting down.");
    }

    /** Cancels what is running, and tells each client why its connection ends. */
    @Override
    public void close() {
        synchronized (this) {
            try {
                listener.close();
            } catch (IOException fault) {
                services.log().write("The PostgreSQL port did not close: " + fault);
            }
            connections.values().forEach(connection -> connection.terminate(shuttingDown()));
        }
        ServerThreads.stop(threads);
        ServerThreads.stop(watchdog);
    }
}
