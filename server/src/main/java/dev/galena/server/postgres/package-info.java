/**
 * The PostgreSQL protocol: the port, its connections, their login and their timeouts. The subpackages hold the messages
 * ({@code wire}), the values ({@code types}), statements ({@code session}) and the system tables ({@code catalog}).
 */
@NullMarked
package dev.galena.server.postgres;

import org.jspecify.annotations.NullMarked;
