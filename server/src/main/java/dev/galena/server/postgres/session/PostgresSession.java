package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.query.Answer;
import dev.galena.query.ClientDialect;
import dev.galena.query.QueryRequest;
import dev.galena.server.auth.User;
import dev.galena.server.postgres.catalog.ClientIdentity;
import dev.galena.server.postgres.catalog.SessionActivity;
import dev.galena.server.postgres.catalog.SessionContext;
import dev.galena.server.postgres.catalog.SystemCatalog;
import dev.galena.server.postgres.wire.BackendMessageWriter;
import dev.galena.server.postgres.wire.MessageChannel;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The state of a logged-in client. Only {@link #cancel}, {@link #activity} and {@link #enforceTimeouts} may be called
 * from other threads.
 */
public final class PostgresSession implements AutoCloseable {
    /** As much of a statement as PostgreSQL shows in {@code pg_stat_activity}. */
    private static final int MAX_SHOWN_QUERY = 1023;

    private final SessionServices services;
    private final ClientIdentity identity;
    private final Supplier<User> user;
    private final SystemCatalog catalog;
    private final MessageChannel channel;
    private final SessionSettings settings;
    private final StatementRegistry registry;
    private final Transaction transaction;
    private final boolean jdbc;
    private final Supplier<List<Backend>> ownBackends;
    private final long started = System.currentTimeMillis();
    private final ReentrantLock lock = new ReentrantLock();
    private volatile Optional<Running> running = Optional.empty();
    private volatile SessionActivity.Status status = new SessionActivity.Status("idle", started, "", 0);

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

    /**
     * @param user gives the user's present role and groups, and throws once the login has ended
     * @param ownBackends lists the connections of this session's user
     */
    public PostgresSession(
            SessionServices services,
            MessageChannel channel,
            ClientIdentity identity,
            Supplier<User> user,
            Map<String, String> startup,
            Supplier<List<Backend>> ownBackends) {
        this.ownBackends = ownBackends;
        this.services = services;
        this.identity = identity;
        this.user = user;
        catalog = new SystemCatalog(services.queries(), services.limits(), channel::isDisconnected);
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

    User user() {
        return user.get();
    }

    Answer start(QueryRequest request) {
        return services.queries().start(user(), request, channel::isDisconnected);
    }

    SystemCatalog catalog() {
        return catalog;
    }

    /** What a catalog query may see of this session. The user's connections are listed only if it needs them. */
    SessionContext context(List<SessionValue> values, boolean withActivity) {
        return new SessionContext(
                identity,
                services.queries().asker(user()),
                settings.all(),
                dialect(values),
                ManagementFactory.getRuntimeMXBean().getStartTime(),
                withActivity ? ownBackends().stream().map(Backend::activity).toList() : List.of());
    }

    /** Records the running statement, which is the one that a request to cancel will stop. */
    void markRunning(String sql, Cancellation cancellation) {
        if (running.filter(known -> known.cancellation.equals(cancellation)).isEmpty()) {
            running = Optional.of(new Running(cancellation, settings.statementTimeout()));
            long now = System.currentTimeMillis();
            status = new SessionActivity.Status("active", now, shown(sql), now);
        }
    }

    private static String shown(String sql) {
        return sql.length() <= MAX_SHOWN_QUERY
                ? sql
                : sql.substring(0, sql.offsetByCodePoints(MAX_SHOWN_QUERY + 1, -1));
    }

    /** Records that the session waits for its client. */
    void markReady() {
        String state = switch (transaction.status()) {
            case 'T' -> "idle in transaction";
            case 'E' -> "idle in transaction (aborted)";
            default -> "idle";
        };
        SessionActivity.Status last = status;
        status = new SessionActivity.Status(state, System.currentTimeMillis(), last.query(), last.queryStarted());
    }

    public SessionActivity activity() {
        return new SessionActivity(
                identity,
                channel.clientAddress().getHostAddress(),
                channel.clientPort(),
                started,
                settings.value(SessionSetting.named("application_name")),
                status);
    }

    List<Backend> ownBackends() {
        return ownBackends.get();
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
