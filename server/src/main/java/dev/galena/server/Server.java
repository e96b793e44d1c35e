package dev.galena.server;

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
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLog;
import dev.galena.server.project.ServerStore;
import dev.galena.server.query.InspectionService;
import dev.galena.server.query.QueryService;
import dev.galena.server.query.QueryThrottle;
import dev.galena.server.rest.RestApi;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** A running server. Closing it stops it cleanly. */
public final class Server implements AutoCloseable {
    /** How long requests that are under way get to end by themselves. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** What to close, the last that was opened first. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private final Services services;
    private final PostgresServer postgres;
    private final HttpListener http;
    private final Optional<String> newAdminPassword;

    private Server(Path directory, ServerOptions options) {
        ServerLog log = options.log();
        try {
            ReloadingProject project = new ReloadingProject(directory, options.clock(), log);
            closers.push(project::close);
            ServerStore store = new ServerStore(project.model());
            closers.push(store::close);
            closers.push(store.claim()::close);
            UserStore userStore = new UserStore(store);
            PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            closers.push(meters::close);
            QueryThrottle share = new QueryThrottle();
            QueryService queries = new QueryService(project, options.limits(), share, meters, log);
            closers.push(queries::close);
            InspectionService service = new InspectionService(project, options.limits(), log);
            closers.push(service::close);
            services = new Services(
                    project, queries, new Authenticator(userStore, options.clock()), options.limits(), meters, log);

            JobManager jobManager = new JobManager(
                    project,
                    store,
                    new JobManager.Slots(options.builds(), options.merges()),
                    share,
                    options.clock(),
                    log,
                    listener(options, meters));
            closers.push(jobManager::close);
            JobScheduler scheduler = new JobScheduler(project, store, jobManager, options.clock(), log);
            closers.push(scheduler::close);

            RequestAuthenticator authenticator = new RequestAuthenticator(services.logins());
            http = new HttpListener(
                    options.endpoint(options.port()), authenticator, options.limits(), log, routeRegistry -> {
                        new RestApi(services, authenticator, jobManager, scheduler, service).addTo(routeRegistry);
                        new KylinApi(services, jobManager, options.clock(), service).addTo(routeRegistry);
                        new ConsoleFiles().addTo(routeRegistry);
                    });
            closers.push(http::close);
            postgres = new PostgresServer(options.endpoint(options.postgresPort()), services);
            closers.push(postgres::close);

            // Last, so that a password that is shown only once is not lost to a port that is taken.
            newAdminPassword = userStore.ensureAdmin(options.adminPassword());
            // The doors stay open meanwhile, so that clients hear why their work has stopped.
            closers.push(service::close);
            closers.push(queries::close);
            closers.push(postgres::close);
            closers.push(() -> http.drain(GRACE));
            closers.push(jobManager::close);
            jobManager.start();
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

    public Services services() {
        return services;
    }

    public int port() {
        return http.port();
    }

    /** The admin's password, if this start made one up. It is kept nowhere else. */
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
