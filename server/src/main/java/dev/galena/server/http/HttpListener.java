package dev.galena.server.http;

import dev.galena.server.project.Endpoint;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.project.ServerLog;
import dev.galena.server.project.ServerThreads;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The HTTP port. It enforces the connection limit, authorizes each request, and turns exceptions into responses. */
public final class HttpListener implements AutoCloseable {
    private static final int IDLE_MILLISECONDS = 30_000;
    private static final Duration SLOW_CLIENT_TIMEOUT = Duration.ofSeconds(30);
    private static final int SPARE_THREADS = 16;

    private final RequestAuthenticator authenticator;
    private final ServerLimits limits;
    private final ServerLog log;
    private final Map<String, BiConsumer<Context, GalenaException>> errorWriters = new HashMap<>();
    private final AtomicInteger activeRequests = new AtomicInteger();
    private final Javalin javalin;
    private final SlowClientMonitor monitor;
    private volatile boolean closing;

    public HttpListener(
            Endpoint endpoint,
            RequestAuthenticator authenticator,
            ServerLimits limits,
            ServerLog log,
            Consumer<RouteRegistry> routes) {
        this(endpoint, authenticator, limits, log, routes, SLOW_CLIENT_TIMEOUT);
    }

    HttpListener(
            Endpoint endpoint,
            RequestAuthenticator authenticator,
            ServerLimits limits,
            ServerLog log,
            Consumer<RouteRegistry> routes,
            Duration timeout) {
        this.authenticator = authenticator;
        this.limits = limits;
        this.log = log;
        javalin = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            config.http.prefer405over404 = true;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.jetty.threadPool = new QueuedThreadPool(
                    limits.connections() + SPARE_THREADS,
                    4,
                    IDLE_MILLISECONDS,
                    -1,
                    null,
                    null,
                    ServerThreads.named("http"));
            config.jetty.addConnector((server, http) -> connector(server, http, endpoint));
            config.routes.before(this::beforeRequest);
            config.routes.exception(Exception.class, (fault, context) -> sendError(context, log.translate(fault)));
            config.routes.exception(HttpResponseException.class, this::sendRouteError);
            routes.accept(new JavalinRoutes(config));
        });
        try {
            javalin.start();
        } catch (RuntimeException fault) {
            Throwable cause = fault;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw endpoint.unavailable("--port", cause);
        }
        monitor = new SlowClientMonitor(javalin.jettyServer().server().getConnectors()[0], timeout, log);
    }

    public int port() {
        return javalin.port();
    }

    private Connector connector(Server server, HttpConfiguration http, Endpoint endpoint) {
        http.setSendServerVersion(false);
        SslContextFactory.Server tls = endpoint.tls()
                .map(context -> {
                    SslContextFactory.Server factory = new SslContextFactory.Server();
                    factory.setSslContext(context);
                    // Turns off the check of the host name. That is the client's job, and a proxy or probe may use
                    // another name.
                    http.addCustomizer(new SecureRequestCustomizer(false));
                    return factory;
                })
                .orElse(null);
        ServerConnector connector = new ServerConnector(
                server, 1, 1, AbstractConnectionFactory.getFactories(tls, new HttpConnectionFactory(http)));
        connector.setHost(endpoint.address().getAddress().getHostAddress());
        connector.setPort(endpoint.address().getPort());
        connector.setIdleTimeout(IDLE_MILLISECONDS);
        // Connections past the limit get an error. Those past twice the limit are not accepted at all.
        connector.addBean(new NetworkConnectionLimit(2 * limits.connections() + SPARE_THREADS, connector));
        return connector;
    }

    private void beforeRequest(Context context) {
        context.header("X-Content-Type-Options", "nosniff");
        context.header("Cache-Control", "no-store");
        context.header("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");
        if (closing || new HttpConnection(context).exceedsLimit(limits.connections())) {
            context.header("Connection", "close");
            throw new GalenaException(
                    ErrorCode.BUSY,
                    closing
                            ? "The server is shutting down."
                            : "The server has " + limits.connections()
                                    + " connections, which is its limit. Close some, or raise --max-connections.");
        }
    }

    private void handle(Context context, RouteAccess access, Handler handler) {
        activeRequests.incrementAndGet();
        try {
            authenticator.authorize(context, access);
            handler.handle(context);
        } catch (IOException clientGone) {
            new HttpConnection(context).disconnect();
        } catch (Exception | OutOfMemoryError | StackOverflowError thrown) {
            GalenaException fault = log.translate(thrown);
            authenticator.recordIfRefusal(context, fault);
            sendError(context, fault);
        } finally {
            activeRequests.decrementAndGet();
        }
    }

    private void sendRouteError(HttpResponseException unknown, Context context) {
        boolean wrongMethod = unknown.getStatus() == HttpStatus.METHOD_NOT_ALLOWED.getCode();
        String allowed = String.join(", ", unknown.getDetails().values());
        sendError(
                context,
                new GalenaException(
                        ErrorCode.NOT_FOUND,
                        wrongMethod
                                ? context.path() + " takes " + allowed + ", not "
                                        + context.req().getMethod() + "."
                                : "There is nothing at " + context.path() + ". /api/openapi.yaml describes the API."));
        if (wrongMethod) {
            context.status(unknown.getStatus()).header("Allow", allowed);
        }
    }

    private void sendError(Context context, GalenaException fault) {
        if (context.res().isCommitted()) {
            new HttpConnection(context).disconnect();
            return;
        }
        // The console asks for the password itself. This header would make the browser ask too.
        if (fault.code() == ErrorCode.UNAUTHENTICATED && context.header("X-Requested-With") == null) {
            context.header("WWW-Authenticate", "Basic realm=\"Galena\", charset=\"UTF-8\"");
        }
        errorWriters.entrySet().stream()
                .filter(writer -> context.path().startsWith(writer.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(HttpResponses::error)
                .accept(context, fault);
    }

    /** Refuses new requests, and waits up to the given time for running ones to finish. */
    public void drain(Duration time) {
        closing = true;
        long deadline = System.nanoTime() + time.toNanos();
        while (activeRequests.get() > 0 && deadline - System.nanoTime() > 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    @Override
    public void close() {
        drain(Duration.ofSeconds(2));
        monitor.close();
        javalin.stop();
    }

    private final class JavalinRoutes implements RouteRegistry {
        private final JavalinConfig config;

        JavalinRoutes(JavalinConfig config) {
            this.config = config;
        }

        @Override
        public void add(HandlerType method, String path, RouteAccess access, Handler handler) {
            config.routes.addHttpHandler(method, path, context -> handle(context, access, handler));
        }

        @Override
        public void addErrorWriter(String prefix, BiConsumer<Context, GalenaException> reply) {
            errorWriters.put(prefix, reply);
        }
    }
}
