package dev.galena.server.postgres;

import java.time.Duration;

/**
 * How long a client may keep the server waiting. A logged-in client may stay idle indefinitely.
 *
 * @param login from connecting to being logged in
 * @param message for each 32 KiB of a message that the client has begun to send
 * @param stall how long the client may leave a result unread
 */
record Timeouts(Duration login, Duration message, Duration stall) {
    static final Timeouts DEFAULT = new Timeouts(Duration.ofSeconds(30), Duration.ofSeconds(30), Duration.ofMinutes(5));
}
