package dev.galena.server.auth;

import java.util.Locale;

/** Someone who can log in. The name is in lower case. */
public record User(String name, Role role, ScramVerifier verifier) {
    /** Names are matched without regard to case: Kylin's scripts send ADMIN. */
    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
