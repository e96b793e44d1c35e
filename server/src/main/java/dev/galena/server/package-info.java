/**
 * Serves one project over HTTP and the PostgreSQL protocol. {@code Server} wires the other packages together.
 *
 * <p>The protocols ({@code rest}, {@code kylin}, {@code postgres}, {@code console}) use the services ({@code query},
 * {@code jobs}, {@code auth}). No service uses a protocol, and no protocol uses another.
 */
@NullMarked
package dev.galena.server;

import org.jspecify.annotations.NullMarked;
