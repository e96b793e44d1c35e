package dev.galena.server.auth;

import java.util.Locale;

/** What a user may do. */
public enum Role {
    /** Runs queries, and views cubes and jobs. */
    READER,
    /** Also starts and stops jobs. */
    OPERATOR;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
