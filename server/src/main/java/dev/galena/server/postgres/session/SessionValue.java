package dev.galena.server.postgres.session;

import dev.galena.server.postgres.catalog.ClientIdentity;
import dev.galena.sql.Sql;
import dev.galena.sql.Token;
import java.util.List;
import java.util.stream.Stream;

/** The functions that describe the session, and that a query of the project's tables may call. */
enum SessionValue {
    CURRENT_USER,
    SESSION_USER,
    USER,
    CURRENT_ROLE,
    CURRENT_DATABASE,
    CURRENT_CATALOG,
    CURRENT_SCHEMA,
    VERSION;

    /** A request carries only these, because they are part of the key under which its plan is cached. */
    static List<SessionValue> mentionedIn(List<Token> tokens) {
        return Stream.of(values())
                .filter(value -> tokens.stream().anyMatch(token -> token.isName(value.name())))
                .toList();
    }

    String functionName() {
        return Sql.fold(name());
    }

    String text(ClientIdentity identity) {
        return switch (this) {
            case CURRENT_USER, SESSION_USER, USER, CURRENT_ROLE -> identity.user();
            case CURRENT_DATABASE, CURRENT_CATALOG -> identity.database();
            case CURRENT_SCHEMA -> "public";
            case VERSION -> "PostgreSQL " + SessionSetting.SERVER_VERSION;
        };
    }
}
