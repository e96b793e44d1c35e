package dev.galena.server.postgres;

import dev.galena.server.auth.LoginRecorder;
import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.User;
import dev.galena.server.format.JsonObject;
import dev.galena.server.postgres.catalog.ClientIdentity;
import dev.galena.server.postgres.catalog.SessionActivity;
import dev.galena.server.postgres.session.Backend;
import dev.galena.server.postgres.session.PostgresSession;
import dev.galena.server.postgres.session.ProtocolHandler;
import dev.galena.server.postgres.wire.MessageChannel;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;

/**
 * One client connection: its startup, login and session. {@link #serve} runs on the connection's own thread, and other
 * threads cancel, time out and terminate it.
 */
final class PostgresConnection {
    /** How long a terminated connection gets to send its error before its socket is closed. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private final MessageChannel channel;
    private final int id;
    private final PostgresServer server;
    private final long connectedAt = System.nanoTime();
    private volatile Optional<Termination> termination = Optional.empty();
    private volatile Optional<LoggedIn> loggedIn = Optional.empty();

    /** Written before the volatile {@code loggedIn}, which makes it visible to other threads. */
    private byte[] cancelKey = {};

    private record LoggedIn(User user, PostgresSession session, PostgresConnection connection) implements Backend {
        @Override
        public SessionActivity activity() {
            return session.activity();
        }

        @Override
        public void cancel(String why) {
            session.cancel(why);
        }

        @Override
        public void terminate(PostgresException why) {
            connection.terminate(why);
        }
    }

    private record Termination(PostgresException why, long since) {}

    PostgresConnection(MessageChannel channel, int id, PostgresServer server) {
        this.channel = channel;
        this.id = id;
        this.server = server;
    }

    void serve() {
        try {
            Optional<StartupMessage> startup = StartupMessage.read(channel, server.tls(), server::cancel);
            if (startup.isPresent()) {
                server.acquireSlot();
                try {
                    runSession(startup.get());
                } finally {
                    server.releaseSlot();
                }
            }
        } catch (IOException ended) {
            terminationReason().ifPresent(this::sendFatal);
        } catch (RuntimeException | OutOfMemoryError fault) {
            sendFatal(PostgresException.of(fault, server.services().log()));
        }
    }

    private void runSession(StartupMessage startup) throws IOException {
        channel.finishStartup();
        User user = logIn(startup.user());
        ClientIdentity identity = new ClientIdentity(user.name(), startup.database(), id);
        try (PostgresSession session = new PostgresSession(
                server.services(),
                channel,
                identity,
                () -> current(user),
                startup.settings(),
                () -> server.backendsOf(user))) {
            cancelKey = RandomTokens.bytes(startup.cancelKeyBytes());
            loggedIn = Optional.of(new LoggedIn(user, session, this));
            channel.writer().begin('R').int32(0).end();
            channel.writer().begin('K').int32(id).bytes(cancelKey).end();
            new ProtocolHandler(channel, session, this::terminationReason).run();
        }
    }

    /** Also records the login, and from then on each statement that is refused. */
    private User logIn(String name) throws IOException {
        LoginRecorder recorder = server.authenticator().recorder();
        LoginRecorder.Client client = new LoginRecorder.Client("postgres", channel.clientAddress());
        User user;
        try {
            user = new ScramExchange(channel, server.authenticator()).authenticate(name);
        } catch (GalenaException refused) {
            recorder.failedLogin(Optional.of(name), client, JsonObject.of(refused));
            throw refused;
        }
        recorder.login(user, client);
        channel.writer().onError(error -> {
            if (error.state() == SqlState.NO_PRIVILEGE) {
                recorder.refusal(user, client, JsonObject.of(ErrorCode.NOT_ALLOWED, error.getMessage()));
            }
        });
        return user;
    }

    private User current(User atLogin) {
        return server.authenticator()
                .revalidate(atLogin)
                .orElseThrow(
                        () -> new PostgresException(SqlState.NOT_AUTHORIZED, "The login has ended. Connect again."));
    }

    private Optional<PostgresException> terminationReason() {
        return termination.map(Termination::why);
    }

    void sendFatal(PostgresException why) {
        try {
            channel.writer().fatal(why);
            channel.flush();
        } catch (IOException disconnected) {
            channel.close();
        }
    }

    /** Absent unless that user is logged in here. */
    Optional<Backend> backendOf(User user) {
        return loggedIn.filter(login -> login.user().name().equals(user.name())).map(Backend.class::cast);
    }

    void cancel(byte[] key) {
        loggedIn.filter(login -> MessageDigest.isEqual(cancelKey, key))
                .ifPresent(login -> login.session().cancel("The query was cancelled at the client's request."));
    }

    synchronized void terminate(PostgresException why) {
        if (termination.isEmpty()) {
            termination = Optional.of(new Termination(why, System.nanoTime()));
            loggedIn.ifPresent(login -> login.session().cancel(why.getMessage()));
            channel.stopReading();
        }
    }

    void enforceTimeouts(Timeouts timeouts) {
        long now = System.nanoTime();
        if (termination.filter(known -> now - known.since() > GRACE.toNanos()).isPresent()) {
            channel.close();
        } else if (loggedIn.isEmpty() && now - connectedAt > timeouts.login().toNanos()) {
            terminate(new PostgresException(
                    SqlState.NOT_AUTHORIZED,
                    "The login took more than " + timeouts.login().toSeconds() + " s."));
        } else if (channel.receiveWait().compareTo(timeouts.message()) > 0) {
            terminate(new PostgresException(
                    SqlState.STALLED,
                    "The client did not finish its message within "
                            + timeouts.message().toSeconds() + " s."));
        } else if (channel.sendWait().compareTo(timeouts.stall()) > 0) {
            terminate(new PostgresException(
                    SqlState.STALLED,
                    "The client did not read its answer for more than "
                            + timeouts.stall().toSeconds() + " s."));
        }
        loggedIn.ifPresent(login -> login.session().enforceTimeouts(timeouts.stall()));
    }

    void checkUser() {
        if (loggedIn.filter(
                        login -> server.authenticator().revalidate(login.user()).isEmpty())
                .isPresent()) {
            terminate(new PostgresException(
                    SqlState.NOT_AUTHORIZED,
                    "The user was removed, their password was changed, or their token was revoked or has expired."));
        }
    }
}
