package dev.galena.server.jobs;

import dev.galena.server.format.JsonObject;
import dev.galena.server.project.ServerLog;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Posts a message for each failed job, and each audit that found faults. The URL may be a secret, so it is never
 * logged.
 */
public final class Webhook implements JobManager.Listener {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int TRIES = 4;

    private final URI url;
    private final ServerLog log;
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();

    public Webhook(URI url, ServerLog log) {
        if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "The webhook must be an http:// or https:// URL.");
        }
        this.url = url;
        this.log = log;
    }

    @Override
    public void ended(Job job, boolean auditFoundFaults) {
        if (job.status() != Job.Status.FAILED && !auditFoundFaults) {
            return;
        }
        JsonObject event = new JsonObject()
                .put("event", auditFoundFaults ? "audit_mismatch" : "job_failed")
                .put(
                        "text",
                        "Galena: " + job.request().name()
                                + job.fault()
                                        .map(fault -> " failed. " + fault.message())
                                        .orElse(" found faults, and repaired them."))
                .put("job", JobJson.summary(job));
        send(
                HttpRequest.newBuilder(url)
                        .timeout(TIMEOUT)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(event.toString()))
                        .build(),
                job,
                1);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void send(HttpRequest request, Job job, int attempt) {
        client.sendAsync(request, HttpResponse.BodyHandlers.discarding()).whenComplete((response, fault) -> {
            if (fault == null && response.statusCode() / 100 == 2) {
                return;
            }
            if (attempt < TRIES) {
                CompletableFuture.delayedExecutor(1L << (2 * (attempt - 1)), TimeUnit.SECONDS)
                        .execute(() -> send(request, job, attempt + 1));
            } else {
                log.write("The webhook was not told of the job " + job.id() + ": "
                        + (fault == null ? "it answered with status " + response.statusCode() : "it cannot be reached")
                        + ".");
            }
        });
    }
}
