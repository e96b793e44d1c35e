package dev.galena.server.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import java.util.HexFormat;

/** HMAC-SHA-256 with a random key that never leaves this object. */
public final class KeyedHash {
    private final byte[] key = RandomTokens.bytes(32);

    byte[] bytes(String text) {
        return ScramFunctions.hmac(ScramVerifier.MECHANISM, key, text.getBytes(UTF_8));
    }

    public String hex(String text) {
        return HexFormat.of().formatHex(bytes(text));
    }
}
