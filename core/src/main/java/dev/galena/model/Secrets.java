package dev.galena.model;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Passwords, keys and tokens that no message may show. */
public record Secrets(List<String> values) {
    private static final Pattern NAME = Pattern.compile("(?i).*(secret|password\\d?|pwd|token|credential|authorization"
            + "|(secret|access|encryption|api|sse).?key(.id)?|account.?key(\\..*)?|sas-token\\..*|token-type:.*)");
    private static final Pattern ASSIGNMENT = Pattern.compile("(?<![\\w.-])([\\w.-]++)=(?=([^\\s&;]+))");
    private static final Pattern URI_PASSWORD =
            Pattern.compile("(?:://[^/:@\\s]*+:|^jdbc:oracle:\\w++:[^/@\\s]++/)([^/@\\s]++)@");

    /** Takes the secrets as they are written. A URL may hold them encoded, so both forms are masked. */
    public static Secrets of(Collection<String> secrets) {
        return new Secrets(secrets.stream()
                .flatMap(
                        secret -> Stream.of(secret, URLEncoder.encode(secret, StandardCharsets.UTF_8), decoded(secret)))
                .filter(secret -> !secret.isBlank())
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList());
    }

    private static String decoded(String secret) {
        try {
            return URLDecoder.decode(secret, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return secret;
        }
    }

    /**
     * The secrets in a connection's setting. If its name is that of a secret, this is the whole value. Otherwise it is
     * any secrets embedded in the value, as in a JDBC URL.
     */
    public static List<String> in(String name, String value) {
        return in(name, value, NAME);
    }

    static List<String> in(String name, String value, Pattern secretNames) {
        if (secretNames.matcher(name).matches()) {
            return List.of(value);
        }
        return Stream.concat(
                        ASSIGNMENT
                                .matcher(value)
                                .results()
                                .filter(pair ->
                                        secretNames.matcher(pair.group(1)).matches())
                                .map(pair -> pair.group(2)),
                        URI_PASSWORD.matcher(value).results().map(uri -> uri.group(1)))
                .toList();
    }

    public String redact(String message) {
        String redacted = message;
        for (String secret : values) {
            redacted = redacted.replace(secret, "***");
        }
        return redacted;
    }

    @Override
    public String toString() {
        return "***";
    }
}
