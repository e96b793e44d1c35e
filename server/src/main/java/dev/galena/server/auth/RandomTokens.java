package dev.galena.server.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Cryptographically secure random bytes and tokens. */
public final class RandomTokens {
    private static final SecureRandom RANDOM = new SecureRandom();

    private RandomTokens() {}

    public static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** 128 bits as letters and digits, which need no quoting in a shell, URL or cookie. */
    public static String token() {
        return HexFormat.of().formatHex(bytes(16));
    }

    /** The SHA-256 of a token, in hexadecimal. */
    public static String digest(String token) {
        return HexFormat.of().formatHex(ScramFunctions.hash(ScramVerifier.MECHANISM, token.getBytes(UTF_8)));
    }
}
