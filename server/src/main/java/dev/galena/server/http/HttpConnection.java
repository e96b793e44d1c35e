package dev.galena.server.http;

import io.javalin.http.Context;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.eclipse.jetty.util.BufferUtil;

/** The connection behind a request. */
public final class HttpConnection {
    private final Context context;
    private final ConnectionMetaData connection;
    private boolean sawPipelinedRequest;

    public HttpConnection(Context context) {
        this.context = context;
        connection =
                ServletContextRequest.getServletContextRequest(context.req()).getConnectionMetaData();
    }

    /** Its own address, never one from a header. */
    public InetAddress address() {
        return ((InetSocketAddress) connection.getRemoteSocketAddress()).getAddress();
    }

    /** Whether this is the first request on a connection beyond the limit. */
    boolean exceedsLimit(int limit) {
        return connection.getConnection().getMessagesIn() <= 1
                && connection.getConnector().getConnectedEndPoints().size() > limit;
    }

    /** Only a read tells, and Jetty makes none while a handler runs. Call this only once the body has been read. */
    public synchronized boolean isDisconnected() {
        try {
            int read = sawPipelinedRequest ? 0 : endPoint().fill(BufferUtil.allocate(1));
            if (read > 0) {
                // That byte began a pipelined request, which the client sends again on a new connection.
                sawPipelinedRequest = true;
                context.header("Connection", "close");
            }
            return read < 0;
        } catch (IOException gone) {
            return true;
        }
    }

    /** Whether closing the connection, even by the death of this process, resets it. A plain close may pass for a body's end. */
    void resetOnClose(boolean reset) throws IOException {
        if (endPoint().getTransport() instanceof NetworkChannel socket) {
            socket.setOption(StandardSocketOptions.SO_LINGER, reset ? 0 : -1);
        }
    }

    void disconnect() {
        endPoint().close();
    }

    private EndPoint endPoint() {
        return connection.getConnection().getEndPoint();
    }
}
