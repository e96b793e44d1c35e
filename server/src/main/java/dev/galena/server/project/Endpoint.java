package dev.galena.server.project;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.net.InetSocketAddress;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * The address that a protocol listens on.
 *
 * @param address port 0 picks a free port
 * @param tls if present, every client must use it
 */
public record Endpoint(InetSocketAddress address, Optional<SSLContext> tls) {
    /** The fault to report when the port cannot be opened. */
    public GalenaException unavailable(String option, Throwable cause) {
        return new GalenaException(
                ErrorCode.CONFLICT,
                "Cannot listen on " + address.getHostString() + ":" + address.getPort() + " (" + cause.getMessage()
                        + "). Choose another port with " + option + ".",
                cause);
    }
}
