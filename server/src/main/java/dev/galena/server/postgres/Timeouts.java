package dev.galena.server.postgres;

import java.time.Duration;

/**
 * How long a client may keep the server waiting. One that is logged in may be idle for ever.
 *
 * @param login from connecting to being logged in
 * @param message for each 32 KiB of a message that it has begun
 * @param stall with a result unread
 */
record Timeouts(Duration login, Duration message, Duration stall) {
    static final Timeouts DEFAULT = new Timeouts(Duration.ofSeconds(30), Duration.ofSeconds(30), Duration.ofMinutes(5));
}
