package dev.galena.server.auth;

import java.time.Instant;
import java.util.Set;

/** What a user logged in with. A session or connection keeps it, and ends when it does. It holds no secret. */
public sealed interface Credential {
    /** Its name in the audit log. */
    String word();

    /** Whether it is a token, which must not be traded for another that would outlive it. */
    default boolean isToken() {
        return this instanceof NamedToken || this instanceof AccessToken;
    }

    /** A local user's password. */
    record Password() implements Credential {
        @Override
        public String word() {
            return "password";
        }
    }

    /** A login at the OpenID provider, in a browser. */
    record SingleSignOn() implements Credential {
        @Override
        public String word() {
            return "single_sign_on";
        }
    }

    /** One of the user's {@link Token}s. */
    record NamedToken(String id, String name) implements Credential {
        @Override
        public String word() {
            return "token";
        }
    }

    /** An access token of the OpenID provider, with what it grants. */
    record AccessToken(Instant expiresAt, Role role, Set<String> groups) implements Credential {
        @Override
        public String word() {
            return "access_token";
        }
    }
}
