/** Who may connect: users, passwords, throttling and TLS. */
@NullMarked
package dev.galena.server.auth;

import org.jspecify.annotations.NullMarked;
