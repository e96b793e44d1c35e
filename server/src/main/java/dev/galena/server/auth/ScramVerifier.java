package dev.galena.server.auth;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import com.ongres.scram.common.StringPreparation;
import java.security.MessageDigest;
import java.util.Base64;

/** The stored form of a password: its SCRAM-SHA-256 keys in Base64. Both HTTP and PostgreSQL logins use it. */
public record ScramVerifier(int iterations, String salt, String storedKey, String serverKey) {
    public static final ScramMechanism MECHANISM = ScramMechanism.SCRAM_SHA_256;
    /** The most that PostgreSQL's JDBC driver accepts by default. */
    private static final int ITERATIONS = 100_000;

    static final int SALT_BYTES = 16;

    static ScramVerifier of(String password) {
        return of(password, RandomTokens.bytes(SALT_BYTES), ITERATIONS);
    }

    /** A verifier that no password matches. Checking a password against it takes as long as against a real one. */
    static ScramVerifier decoy(byte[] salt) {
        return new ScramVerifier(
                ITERATIONS, encode(salt), encode(RandomTokens.bytes(32)), encode(RandomTokens.bytes(32)));
    }

    private static ScramVerifier of(String password, byte[] salt, int iterations) {
        byte[] salted = ScramFunctions.saltedPassword(
                MECHANISM, StringPreparation.POSTGRESQL_PREPARATION, password.toCharArray(), salt, iterations);
        return new ScramVerifier(
                iterations,
                encode(salt),
                encode(ScramFunctions.storedKey(MECHANISM, ScramFunctions.clientKey(MECHANISM, salted))),
                encode(ScramFunctions.serverKey(MECHANISM, salted)));
    }

    /** The verifier of another secret, which a client can prove in the same exchange as this one's. */
    ScramVerifier withSameSalt(String secret) {
        return of(secret, decode(salt), iterations);
    }

    static ScramVerifier parse(String text) {
        String[] parts = text.split("[$:]", -1);
        return new ScramVerifier(Integer.parseInt(parts[1]), parts[2], parts[3], parts[4]);
    }

    /** In the form of RFC 5803. */
    String text() {
        return MECHANISM.getName() + "$" + iterations + ":" + salt + "$" + storedKey + ":" + serverKey;
    }

    /** Slow by design. */
    boolean matches(String password) {
        return !password.isEmpty()
                && MessageDigest.isEqual(decode(withSameSalt(password).storedKey()), decode(storedKey));
    }

    public static byte[] decode(String base64) {
        return Base64.getDecoder().decode(base64);
    }

    public static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    @Override
    public String toString() {
        return MECHANISM.getName();
    }
}
