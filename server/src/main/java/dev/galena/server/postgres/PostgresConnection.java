package dev.galena.server.postgres;

import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.User;
import dev.galena.server.postgres.catalog.ClientIdentity;
import dev.galena.server.postgres.session.PostgresSession;
import dev.galena.server.postgres.session.ProtocolHandler;
import dev.galena.server.postgres.wire.MessageChannel;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;

/** One connection, from its first byte to its last. Only {@link #serve} runs on its own thread. */
final class PostgresConnection {
    /** How long a connection that must end has to say why, before its socket is closed. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private final MessageChannel messageChannel;
    private final int id;
    private final PostgresServer server;
    private final long connectedAt = System.nanoTime();
    private volatile Optional<Ending> ending = Optional.empty();
    private volatile Optional<LoggedIn> loggedIn = Optional.empty();

    /** Set before the login is published. */
    private byte[] cancelKey = {};

    private record LoggedIn(User user, PostgresSession session) {}

    private record Ending(PostgresException why, long since) {}

    PostgresConnection(MessageChannel messageChannel, int id, PostgresServer server) {
        this.messageChannel = messageChannel;
        this.id = id;
        this.server = server;
    }

    void serve() {
        try {
            Optional<StartupMessage> startup = StartupMessage.read(messageChannel, server.tls(), server::cancel);
            if (startup.isPresent()) {
                server.enter();
                try {
                    converse(startup.get());
                } finally {
                    server.leave();
                }
            }
        } catch (IOException ended) {
            whyEnded().ifPresent(this::sayFarewell);
        } catch (RuntimeException | OutOfMemoryError fault) {
            sayFarewell(PostgresException.of(fault, server.services().log()));
        }
    }

    private void converse(StartupMessage startup) throws IOException {
        messageChannel.opened();
        User user = new ScramExchange(messageChannel, server.authenticator()).authenticate(startup.user());
        ClientIdentity identity = new ClientIdentity(user.name(), startup.database(), id);
        try (PostgresSession session =
                new PostgresSession(server.services(), messageChannel, identity, startup.settings())) {
            cancelKey = RandomTokens.bytes(startup.cancelKeyBytes());
            loggedIn = Optional.of(new LoggedIn(user, session));
            messageChannel.replies().begin('R').integer(0).end();
            messageChannel.replies().begin('K').integer(id).bytes(cancelKey).end();
            new ProtocolHandler(messageChannel, session, this::whyEnded).run();
        }
    }

    private Optional<PostgresException> whyEnded() {
        return ending.map(Ending::why);
    }

    void sayFarewell(PostgresException why) {
        try {
            messageChannel.replies().fatal(why);
            messageChannel.flush();
        } catch (IOException nobodyListens) {
            messageChannel.close();
        }
    }

    void cancel(byte[] key) {
        loggedIn.filter(login -> MessageDigest.isEqual(cancelKey, key))
                .ifPresent(login -> login.session().cancel("The query was cancelled at the client's request."));
    }

    synchronized void end(PostgresException why) {
        if (ending.isEmpty()) {
            ending = Optional.of(new Ending(why, System.nanoTime()));
            loggedIn.ifPresent(login -> login.session().cancel(why.getMessage()));
            messageChannel.stopReading();
        }
    }

    void watch(Timeouts timeouts) {
        long now = System.nanoTime();
        if (ending.filter(known -> now - known.since() > GRACE.toNanos()).isPresent()) {
            messageChannel.close();
        } else if (loggedIn.isEmpty() && now - connectedAt > timeouts.login().toNanos()) {
            end(new PostgresException(
                    SqlState.NOT_AUTHORIZED,
                    "The login took more than " + timeouts.login().toSeconds() + " s."));
        } else if (messageChannel.receiving().compareTo(timeouts.message()) > 0) {
            end(new PostgresException(
                    SqlState.STALLED,
                    "The client did not finish its message within "
                            + timeouts.message().toSeconds() + " s."));
        } else if (messageChannel.sending().compareTo(timeouts.stall()) > 0) {
            end(new PostgresException(
                    SqlState.STALLED,
                    "The client did not read its answer for more than "
                            + timeouts.stall().toSeconds() + " s."));
        }
        loggedIn.ifPresent(login -> login.session().watch(timeouts.stall()));
    }

    void checkUser() {
        if (loggedIn.filter(
                        login -> server.authenticator().stillValid(login.user()).isEmpty())
                .isPresent()) {
            end(new PostgresException(SqlState.NOT_AUTHORIZED, "The user was removed, or their password was changed."));
        }
    }
}
