package dev.galena.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.util.TlsServerEndpoint;
import dev.galena.server.auth.Authenticator;
import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.ScramVerifier;
import dev.galena.server.auth.User;
import dev.galena.server.postgres.wire.BackendMessageWriter;
import dev.galena.server.postgres.wire.FrontendMessage;
import dev.galena.server.postgres.wire.MessageChannel;
import dev.galena.server.postgres.wire.PostgresException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server's side of a SCRAM-SHA-256 login, with channel binding if the client asks for it. */
final class ScramExchange {
    private static final String PLAIN = "SCRAM-SHA-256";
    private static final String BOUND = "SCRAM-SHA-256-PLUS";

    /** The SCRAM library's parser is not used, because it refuses the empty user name that PostgreSQL clients send. */
    private static final Pattern CLIENT_FIRST = Pattern.compile(
            "(?s)(?<header>(?<binding>n|y|p=tls-server-end-point),,)(?<bare>n=[^,]*,r=(?<nonce>[!-+\\--~]+)(?:,.*)?)");

    private static final Pattern CLIENT_FINAL = Pattern.compile(
            "(?s)(?<signed>c=(?<channel>[^,]*),r=(?<nonce>[^,]*)(?:,.*)?),p=(?<proof>[A-Za-z0-9+/]{43}=)");

    private final MessageChannel channel;
    private final Authenticator authenticator;

    ScramExchange(MessageChannel channel, Authenticator authenticator) {
        this.channel = channel;
        this.authenticator = authenticator;
    }

    User authenticate(String name) throws IOException {
        ScramVerifier verifier = authenticator.startScram(channel.clientAddress(), name);
        Optional<byte[]> certificateHash = channel.certificate().flatMap(ScramExchange::hash);
        BackendMessageWriter offer = channel.writer().begin('R').int32(10);
        certificateHash.ifPresent(hash -> offer.text(BOUND));
        offer.text(PLAIN).int8('\0').end();

        FrontendMessage choice = flushAndRead();
        String mechanism = choice.text();
        Matcher first = match(CLIENT_FIRST, choice.bytes(choice.int32()));
        boolean bound = first.group("binding").startsWith("p");
        // "y" means that the client saw no offer of channel binding. If one was made, it was removed on the way.
        if (!mechanism.equals(bound ? BOUND : PLAIN)
                || (certificateHash.isPresent() ? first.group("binding").equals("y") : bound)) {
            throw PostgresException.violation("The client and the server disagree about the login's mechanism.");
        }
        String nonce = first.group("nonce") + RandomTokens.token();
        String challenge = "r=" + nonce + ",s=" + verifier.salt() + ",i=" + verifier.iterations();
        channel.writer().begin('R').int32(11).bytes(challenge.getBytes(UTF_8)).end();

        Matcher last = match(CLIENT_FINAL, flushAndRead().rest());
        ByteArrayOutputStream binding = new ByteArrayOutputStream();
        binding.writeBytes(first.group("header").getBytes(UTF_8));
        certificateHash.filter(hash -> bound).ifPresent(binding::writeBytes);
        if (!last.group("nonce").equals(nonce)
                || !last.group("channel").equals(ScramVerifier.encode(binding.toByteArray()))) {
            throw PostgresException.violation("The login's messages belong to another connection.");
        }
        String transcript = first.group("bare") + "," + challenge + "," + last.group("signed");
        byte[] proof = ScramVerifier.decode(last.group("proof"));
        Authenticator.ScramLogin login = authenticator.finishScram(
                channel.clientAddress(),
                name,
                candidate -> ScramFunctions.verifyClientProof(
                        ScramVerifier.MECHANISM, proof, ScramVerifier.decode(candidate.storedKey()), transcript));
        byte[] signature = ScramFunctions.serverSignature(
                ScramVerifier.MECHANISM, ScramVerifier.decode(login.verifier().serverKey()), transcript);
        channel.writer()
                .begin('R')
                .int32(12)
                .bytes(("v=" + ScramVerifier.encode(signature)).getBytes(UTF_8))
                .end();
        return login.user();
    }

    /** Absent for a kind of certificate, such as Ed25519, for which no binding is defined. */
    private static Optional<byte[]> hash(X509Certificate certificate) {
        try {
            return Optional.of(TlsServerEndpoint.getChannelBindingHash(certificate));
        } catch (GeneralSecurityException undefined) {
            return Optional.empty();
        }
    }

    private FrontendMessage flushAndRead() throws IOException {
        channel.flush();
        FrontendMessage message = channel.read(MessageChannel.LOGIN_BYTES);
        if (message.type() != 'p') {
            throw PostgresException.violation("The client must log in first, with " + PLAIN + ".");
        }
        return message;
    }

    private static Matcher match(Pattern form, byte[] message) {
        Matcher parts = form.matcher(FrontendMessage.utf8(message));
        if (!parts.matches()) {
            throw PostgresException.violation("A message of the login is malformed.");
        }
        return parts;
    }
}
