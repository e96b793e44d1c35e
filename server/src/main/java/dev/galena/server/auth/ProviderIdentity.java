package dev.galena.server.auth;

import java.time.Instant;

/**
 * Who a user is at an OpenID provider. The issuer and the subject identify them, whatever name they go by there.
 *
 * @param confirmedAt when the provider last stated their groups and role
 * @param trustedUntil when their tokens stop working, unless they log in at the provider again
 */
public record ProviderIdentity(String issuer, String subject, Instant confirmedAt, Instant trustedUntil) {}
