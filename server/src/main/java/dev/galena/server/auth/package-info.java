/** The authentication service: users, roles, passwords, tokens, login throttling and the TLS certificate. */
@NullMarked
package dev.galena.server.auth;

import org.jspecify.annotations.NullMarked;
