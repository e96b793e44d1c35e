package dev.galena.server.auth;

import dev.galena.server.format.JsonObject;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/**
 * A named token, without its secret.
 *
 * @param verifier the secret's SCRAM keys. An exchange offers one salt before the client shows which secret it has, so
 *     all of a user's tokens have the salt of the user's own verifier.
 * @param trustedUntil for a provider's user, {@link ProviderIdentity#trustedUntil}
 */
public record Token(
        String id,
        String user,
        String name,
        Instant createdAt,
        Instant expiresAt,
        ScramVerifier verifier,
        Optional<Instant> trustedUntil) {

    /** Whether a token works. */
    public enum Status {
        ACTIVE,
        /** It works again once its user logs in at the provider. */
        SUSPENDED,
        EXPIRED;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Status status(Instant now) {
        if (!now.isBefore(expiresAt)) {
            return Status.EXPIRED;
        }
        return trustedUntil.map(now::isBefore).orElse(true) ? Status.ACTIVE : Status.SUSPENDED;
    }

    public JsonObject json(Instant now) {
        return new JsonObject()
                .put("id", id)
                .put("user", user)
                .put("name", name)
                .put("status", status(now).word())
                .put("created_at", createdAt.toString())
                .put("expires_at", expiresAt.toString())
                .put("login_needed_by", trustedUntil.filter(expiresAt::isAfter).map(Instant::toString));
    }

    /** What the audit log says of a change to it. */
    public JsonObject auditDetails() {
        return new JsonObject().put("target", user).put("token", name).put("expires_at", expiresAt.toString());
    }
}
