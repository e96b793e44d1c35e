package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.query.Answer;
import dev.galena.query.ClientDialect;
import dev.galena.query.QueryRequest;
import dev.galena.server.postgres.catalog.ClientIdentity;
import dev.galena.server.postgres.catalog.SystemCatalog;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.wire.BackendMessageWriter;
import dev.galena.server.postgres.wire.MessageChannel;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;

/**
 * The state of a logged-in client. Only {@link #cancel} and {@link #enforceTimeouts} may be called from other threads.
 */
public final class PostgresSession implements AutoCloseable {
    private final SessionServices services;
    private final ClientIdentity identity;
    private final SystemCatalog catalog;
    private final MessageChannel channel;
    private final SessionSettings settings;
    private final StatementRegistry registry;
    private final Transaction transaction;
    private final boolean jdbc;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile Optional<Running> running = Optional.empty();

    /** The statement that the client is waiting for. */
    private static final class Running {
        final Cancellation cancellation;
        final Duration timeout;
        final long since = System.nanoTime();
        volatile Optional<String> cancelReason = Optional.empty();

        Running(Cancellation cancellation, Duration timeout) {
            this.cancellation = cancellation;
            this.timeout = timeout;
        }

        void cancel(String why) {
            cancelReason = cancelReason.or(() -> Optional.of(why));
            cancellation.cancel();
        }
    }

    public PostgresSession(
            SessionServices services, MessageChannel channel, ClientIdentity identity, Map<String, String> startup) {
        this.services = services;
        this.identity = identity;
        catalog = new SystemCatalog(services.queries(), services.limits(), identity, channel::isDisconnected);
        this.channel = channel;
        settings = new SessionSettings(identity.user(), services.zone(), startup);
        registry = new StatementRegistry(services.limits());
        transaction = new Transaction(settings, registry, channel.writer());
        // Recognizes the JDBC driver, which always sends these. libpq sends them only on request, and in lower case.
        jdbc = startup.containsKey("DateStyle") && startup.containsKey("TimeZone");
    }

    SessionServices services() {
        return services;
    }

    BackendMessageWriter writer() {
        return channel.writer();
    }

    SessionSettings settings() {
        return settings;
    }

    StatementRegistry registry() {
        return registry;
    }

    Transaction transaction() {
        return transaction;
    }

    boolean isJdbc() {
        return jdbc;
    }

    ClientDialect dialect(List<SessionValue> values) {
        return ClientDialect.postgres(
                settings.zone(),
                values.stream().collect(Collectors.toMap(SessionValue::functionName, value -> value.text(identity))));
    }

    Answer start(QueryRequest request) {
        return services.queries().start(request, channel::isDisconnected);
    }

    /** Absent if the statement turns out to read the project's data, not the catalog. */
    Optional<SystemCatalog.Result> queryCatalog(
            String sql, List<BoundParameter> arguments, boolean rows, Cancellation cancellation) {
        return catalog.answer(sql, arguments, settings.all(), rows, cancellation);
    }

    /** Records the running statement, which is the one that a request to cancel will stop. */
    void markRunning(Cancellation cancellation) {
        if (running.filter(known -> known.cancellation.equals(cancellation)).isEmpty()) {
            running = Optional.of(new Running(cancellation, settings.statementTimeout()));
        }
    }

    void markIdle() {
        running = Optional.empty();
    }

    PostgresException translate(Throwable thrown) {
        PostgresException error = PostgresException.of(thrown, services.log());
        return running.flatMap(statement -> statement.cancelReason)
                .filter(why -> error.state() == SqlState.CANCELLED)
                .map(why -> new PostgresException(SqlState.CANCELLED, why))
                .orElse(error);
    }

    public void cancel(String why) {
        running.ifPresent(statement -> statement.cancel(why));
    }

    /** Runs a step while {@link #enforceTimeouts} cannot close the portals. */
    void withLock(ProtocolHandler.Step step) throws IOException {
        lock.lock();
        try {
            step.run();
        } finally {
            lock.unlock();
        }
    }

    /** Enforces {@code statement_timeout}, and closes results that have not been read within the given time. */
    public void enforceTimeouts(Duration timeout) {
        if (lock.tryLock()) {
            try {
                registry.abortIdleResults(timeout);
            } finally {
                lock.unlock();
            }
        }
        running.filter(statement -> !statement.timeout.isZero()
                        && System.nanoTime() - statement.since > statement.timeout.toNanos())
                .ifPresent(statement -> statement.cancel("The query ran past the session's statement_timeout of "
                        + statement.timeout.toMillis() + " ms."));
    }

    @Override
    public void close() {
        lock.lock();
        try {
            registry.closePortals(portal -> true);
        } finally {
            lock.unlock();
        }
    }
}
