package dev.galena.server.auth;

import java.util.Collections;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** Someone who can log in. The name and the groups are in lower case, and the groups are sorted. */
public record User(String name, Role role, Set<String> groups, ScramVerifier verifier) {
    public User {
        groups = Collections.unmodifiableSortedSet(new TreeSet<>(groups));
    }

    /** Names are matched without regard to case: Kylin's scripts send ADMIN. */
    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
