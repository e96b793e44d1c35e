package dev.galena.server;

import dev.galena.server.auth.Authenticator;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.project.ServerLog;
import dev.galena.server.query.QueryService;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;

/** What every door is given. */
public record Services(
        ReloadingProject project,
        QueryService queries,
        Authenticator logins,
        ServerLimits limits,
        PrometheusMeterRegistry meters,
        ServerLog log) {}
