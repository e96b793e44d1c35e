package dev.galena.server;

import dev.galena.server.audit.AuditLog;
import dev.galena.server.auth.Authenticator;
import dev.galena.server.auth.UserStore;
import dev.galena.server.console.ConsoleFiles;
import dev.galena.server.http.HttpListener;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.jobs.JobManager;
import dev.galena.server.jobs.JobScheduler;
import dev.galena.server.jobs.Webhook;
import dev.galena.server.kylin.KylinApi;
import dev.galena.server.postgres.PostgresServer;
import dev.galena.server.postgres.session.SessionServices;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.project.ServerLog;
import dev.galena.server.project.ServerStore;
import dev.galena.server.query.InspectionService;
import dev.galena.server.query.QueryService;
import dev.galena.server.query.QueryThrottle;
import dev.galena.server.rest.RestApi;
import dev.galena.server.views.SavedViews;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** A running server. It creates the services and gives them to the protocols. Closing it stops it cleanly. */
public final class Server implements AutoCloseable {
    /** How long running requests get to finish when the server stops. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** What to close, in the reverse order of opening. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private final PrometheusMeterRegistry meters;
    private final QueryService queries;
    private final Authenticator authenticator;
    private final PostgresServer postgres;
    private final HttpListener http;
    private final Optional<String> newAdminPassword;

    private Server(Path directory, ServerOptions options) {
        ServerLog log = options.log();
        ServerLimits limits = options.limits();
        Clock clock = options.clock();
        try {
            ReloadingProject project = new ReloadingProject(directory, clock, log);
            closers.push(project::close);
            ServerStore store = new ServerStore(project.model());
            closers.push(store::close);
            closers.push(store.lock()::close);
            AuditLog audit = new AuditLog(store, clock, log);
            UserStore users = new UserStore(store);
            meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            closers.push(meters::close);
            QueryThrottle throttle = new QueryThrottle();
            queries = new QueryService(project, limits, throttle, meters, log);
            closers.push(queries::close);
            InspectionService inspections = new InspectionService(project, limits, log);
            closers.push(inspections::close);
            authenticator = new Authenticator(users, clock);

            JobManager jobs = new JobManager(
                    project,
                    store,
                    new JobManager.Slots(options.builds(), options.merges()),
                    throttle,
                    clock,
                    log,
                    listener(options, meters));
            closers.push(jobs::close);
            JobScheduler scheduler = new JobScheduler(project, store, jobs, clock, log);
            closers.push(scheduler::close);

            RequestAuthenticator requests = new RequestAuthenticator(authenticator);
            http = new HttpListener(options.endpoint(options.port()), requests, limits, log, routes -> {
                new RestApi(
                                project,
                                queries,
                                inspections,
                                jobs,
                                scheduler,
                                new SavedViews(store, clock),
                                requests,
                                meters,
                                limits)
                        .addTo(routes);
                new KylinApi(project, queries, inspections, jobs, requests, limits, clock).addTo(routes);
                new ConsoleFiles().addTo(routes);
            });
            closers.push(http::close);
            SessionServices sessions =
                    new SessionServices(queries, () -> project.model().zone(), limits, log);
            postgres = new PostgresServer(options.endpoint(options.postgresPort()), authenticator, sessions, meters);
            closers.push(postgres::close);

            // A generated password is shown only once, so it is made last, after both ports have been opened.
            newAdminPassword = users.ensureAdmin(options.adminPassword());
            // These run first on close. They stop the work while clients are still connected to be told why.
            closers.push(inspections::close);
            closers.push(queries::close);
            closers.push(postgres::close);
            closers.push(() -> http.drain(GRACE));
            closers.push(jobs::close);
            jobs.start();
        } catch (RuntimeException fault) {
            close();
            throw fault;
        }
    }

    private static JobManager.Listener listener(ServerOptions options, MeterRegistry meters) {
        Optional<Webhook> webhook = options.webhook().map(url -> new Webhook(url, options.log()));
        return (job, auditFoundFaults) -> {
            meters.counter(
                            "galena.jobs.ended",
                            "cube",
                            job.request().cube(),
                            "type",
                            job.request().type().word(),
                            "status",
                            job.status().word())
                    .increment();
            webhook.ifPresent(hook -> hook.ended(job, auditFoundFaults));
        };
    }

    public static Server start(Path project, ServerOptions options) {
        return new Server(project, options);
    }

    public QueryService queries() {
        return queries;
    }

    public Authenticator authenticator() {
        return authenticator;
    }

    public MeterRegistry meters() {
        return meters;
    }

    public int port() {
        return http.port();
    }

    /** The admin's password, if this start generated one. It is not stored in readable form. */
    public Optional<String> newAdminPassword() {
        return newAdminPassword;
    }

    public int postgresPort() {
        return postgres.port();
    }

    @Override
    public synchronized void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }
}
