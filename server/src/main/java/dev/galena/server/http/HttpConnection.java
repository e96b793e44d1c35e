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

    /** The socket's remote address. Headers such as X-Forwarded-For are not trusted. */
    public InetAddress address() {
        return ((InetSocketAddress) connection.getRemoteSocketAddress()).getAddress();
    }

    /** Whether this is the first request on a connection beyond the limit. */
    boolean exceedsLimit(int limit) {
        return connection.getConnection().getMessagesIn() <= 1
                && connection.getConnector().getConnectedEndPoints().size() > limit;
    }

    /**
     * Whether the client has closed the connection. Only a read shows that, and Jetty does not read while a handler
     * runs, so this tries to read a byte. Call it only after the body has been read.
     */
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

    /**
     * Sets whether closing the socket sends a TCP reset, even if this process dies. A client may mistake a normal close
     * for the end of the body.
     */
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
