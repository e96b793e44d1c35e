package dev.galena.server.rest;

import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.galena.lifecycle.ConfirmedRanges;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.model.TimeRange;
import dev.galena.server.format.JsonObject;
import dev.galena.server.format.ReportJson;
import dev.galena.server.http.JsonBody;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import dev.galena.server.jobs.Job;
import dev.galena.server.jobs.JobJson;
import dev.galena.server.jobs.JobManager;
import dev.galena.server.jobs.JobRequest;
import dev.galena.server.jobs.JobRequest.Command;
import dev.galena.server.jobs.JobRequest.Flag;
import dev.galena.server.jobs.JobRunner;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.InspectionService;
import dev.galena.server.query.Visibility;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The routes that start, list, cancel and retry jobs. */
final class JobRoutes {
    private static final int MAX_WAIT_SECONDS = 600;
    private static final int MAX_LISTED = 1_000;

    private final ServerLimits limits;
    private final InspectionService inspections;
    private final JobManager jobs;
    private final Visibility visibility;

    JobRoutes(JobManager jobs, InspectionService inspections, Visibility visibility, ServerLimits limits) {
        this.visibility = visibility;
        this.inspections = inspections;
        this.limits = limits;
        this.jobs = jobs;
    }

    void addTo(RouteRegistry routes) {
        for (Command type : Command.values()) {
            routes.json(
                    POST, "/api/cubes/{cube}/" + type.word(), RouteAccess.OPERATORS, context -> start(context, type));
        }
        routes.json(GET, "/api/jobs", RouteAccess.READERS, this::list);
        routes.json(GET, "/api/jobs/{id}", RouteAccess.READERS, context -> {
            visibility.requireUnlimited(RequestAuthenticator.user(context));
            return JobJson.details(jobs.await(context.pathParam("id"), waitTime(context)));
        });
        routes.json(
                POST,
                "/api/jobs/{id}/cancel",
                RouteAccess.OPERATORS,
                context -> JobJson.details(jobs.cancel(
                        context.pathParam("id"),
                        RequestAuthenticator.user(context).name())));
        routes.json(
                POST,
                "/api/jobs/{id}/retry",
                RouteAccess.OPERATORS,
                context -> accepted(
                        context,
                        waitTime(context),
                        jobs.retry(
                                context.pathParam("id"),
                                RequestAuthenticator.user(context).name())));
    }

    private JsonObject start(Context context, Command type) {
        JsonBody body = JsonBody.of(context, limits.requestBytes()).allowOnly(fields(type));
        JobRequest request = request(type, context.pathParam("cube"), body);
        if (body.flag("dry_run")) {
            return ReportJson.of(inspections.<UpdateReport>analyze(
                            request.cube(), galena -> JobRunner.preview(galena, request)))
                    .put("dry_run", true);
        }
        return accepted(
                context,
                waitTime(context),
                jobs.submit(request, RequestAuthenticator.user(context).name()));
    }

    private JsonObject accepted(Context context, Duration timeout, Job submitted) {
        Job job = timeout.isZero() ? submitted : jobs.await(submitted.id(), timeout);
        context.status(job.status().isOver() ? HttpStatus.OK : HttpStatus.ACCEPTED)
                .header("Location", "/api/jobs/" + job.id());
        return JobJson.details(job);
    }

    private static Duration waitTime(Context context) {
        return Duration.ofSeconds(Math.min(UrlParameters.count(context, "wait", 0), MAX_WAIT_SECONDS));
    }

    private static List<String> fields(Command type) {
        return switch (type) {
            case SYNC -> List.of("allow_deletes", "confirm", "no_merge", "dry_run");
            case BUILD -> List.of("from", "to", "allow_empty", "allow_deletes", "confirm", "dry_run");
            case MERGE, UNSEAL -> List.of("from", "to", "dry_run");
            case DROP -> List.of("from", "to", "all", "force", "confirm", "dry_run");
            case SEAL -> List.of("before", "dry_run");
            case AUDIT -> List.of("from", "to", "sample", "all", "repair");
            case ADVISE -> List.of("reset", "id");
            case PUBLISH -> List.of("by", "measures", "to");
        };
    }

    private static JobRequest request(Command type, String cube, JsonBody body) {
        JobRequest request = JobRequest.of(type, cube).confirming(confirmed(body));
        for (Flag flag : Flag.values()) {
            request = request.with(flag, body.flag(flag.word()));
        }
        boolean bounded = body.text("from").isPresent() || body.text("to").isPresent();
        if (body.flag("all") && (bounded || body.integer("sample").isPresent())) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "\"all\" goes with neither a range nor a sample.");
        }
        return switch (type) {
            case SYNC -> request;
            case ADVISE -> request.withAdvice(body.text("id"));
            case BUILD, UNSEAL -> ranged(request, body);
            case MERGE -> bounded ? ranged(request, body) : request;
            case DROP -> body.flag("all") ? request : ranged(request, body);
            case SEAL -> request.between(Optional.empty(), Optional.of(body.requireText("before")));
            case AUDIT ->
                (bounded ? ranged(request, body) : request)
                        .withSample(body.integer("sample").stream()
                                .mapToInt(count -> (int) Math.max(0, Math.min(count, Integer.MAX_VALUE)))
                                .findFirst());
            case PUBLISH ->
                request.withPublication(
                        new JobRequest.Publication(body.texts("by"), body.texts("measures"), body.requireText("to")));
        };
    }

    /**
     * Refuses "confirm" together with a flag that covers all ranges. An empty list is refused too, since its sender
     * means that nothing may be removed.
     */
    private static List<TimeRange> confirmed(JsonBody body) {
        for (Flag flag : List.of(Flag.ALLOW_DELETES, Flag.FORCE)) {
            if (body.has("confirm") && body.flag(flag.word())) {
                throw new GalenaException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Give either \"confirm\", which names ranges, or \"" + flag.word()
                                + "\", which covers all ranges.");
            }
        }
        return body.texts("confirm").stream().map(ConfirmedRanges::parse).toList();
    }

    private static JobRequest ranged(JobRequest request, JsonBody body) {
        return request.between(Optional.of(body.requireText("from")), Optional.of(body.requireText("to")));
    }

    private JsonObject list(Context context) {
        List<String> words =
                Stream.of(Job.Status.values()).map(Job.Status::word).toList();
        List<String> wanted = context.queryParams("status").isEmpty() ? words : context.queryParams("status");
        if (!words.containsAll(wanted)) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "\"status\" is one of " + String.join(", ", words) + ".");
        }
        JobManager.Filter filter = new JobManager.Filter(
                UrlParameters.text(context, "cube"),
                "",
                Stream.of(Job.Status.values())
                        .filter(status -> wanted.contains(status.word()))
                        .collect(Collectors.toSet()),
                Math.min(UrlParameters.count(context, "limit", 50), MAX_LISTED),
                UrlParameters.count(context, "offset", 0));
        return new JsonObject()
                .put(
                        "jobs",
                        visibility.isLimited(RequestAuthenticator.user(context)) ? List.of() : jobs.list(filter),
                        JobJson::summary);
    }
}
