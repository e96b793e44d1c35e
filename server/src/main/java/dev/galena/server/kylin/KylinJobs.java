package dev.galena.server.kylin;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.PUT;

import dev.galena.lifecycle.SegmentListing;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.model.TimeRange;
import dev.galena.model.time.Timeline;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.JsonBody;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import dev.galena.server.jobs.Job;
import dev.galena.server.jobs.JobManager;
import dev.galena.server.jobs.JobRequest;
import dev.galena.server.jobs.JobRequest.Command;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.InspectionService;
import dev.galena.server.query.Visibility;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The routes that start, list, cancel and drop jobs. */
final class KylinJobs {
    private static final Duration WAIT_FOR_DROP = Duration.ofMinutes(1);
    private static final Map<Job.Status, KylinStatus> STATUSES = Map.of(
            Job.Status.PENDING, new KylinStatus("PENDING", 1),
            Job.Status.RUNNING, new KylinStatus("RUNNING", 2),
            Job.Status.FINISHED, new KylinStatus("FINISHED", 4),
            Job.Status.FAILED, new KylinStatus("ERROR", 8),
            Job.Status.CANCELLED, new KylinStatus("DISCARDED", 16));

    private final ReloadingProject project;
    private final ServerLimits limits;
    private final InspectionService inspections;
    private final KylinCubes cubes;
    private final JobManager jobs;
    private final Visibility visibility;
    private final Clock clock;

    private record KylinStatus(String name, int code) {}

    KylinJobs(
            ReloadingProject project,
            InspectionService inspections,
            KylinCubes cubes,
            JobManager jobs,
            Visibility visibility,
            ServerLimits limits,
            Clock clock) {
        this.project = project;
        this.limits = limits;
        this.inspections = inspections;
        this.cubes = cubes;
        this.jobs = jobs;
        this.visibility = visibility;
        this.clock = clock;
    }

    void addTo(RouteRegistry routes) {
        String prefix = KylinApi.PREFIX;
        routes.json(PUT, prefix + "/cubes/{name}/build", RouteAccess.OPERATORS, this::build);
        routes.json(PUT, prefix + "/cubes/{name}/rebuild", RouteAccess.OPERATORS, this::build);
        routes.json(PUT, prefix + "/cubes/{name}/holes", RouteAccess.OPERATORS, this::fillHoles);
        routes.json(DELETE, prefix + "/cubes/{name}/segs/{segment}", RouteAccess.OPERATORS, this::deleteSegment);
        routes.json(
                DELETE,
                prefix + "/jobs/{id}/drop",
                RouteAccess.OPERATORS,
                context -> json(jobs.remove(
                        context.pathParam("id"),
                        RequestAuthenticator.user(context).name())));
        routes.json(GET, prefix + "/jobs/{id}/steps/{step}/output", RouteAccess.READERS, this::output);
        routes.json(GET, prefix + "/jobs", RouteAccess.READERS, this::list);
        routes.json(GET, prefix + "/jobs/{id}", RouteAccess.READERS, context -> json(require(context)));
        routes.json(
                PUT,
                prefix + "/jobs/{id}/cancel",
                RouteAccess.OPERATORS,
                context -> json(jobs.cancel(
                        context.pathParam("id"),
                        RequestAuthenticator.user(context).name())));
        routes.json(
                PUT,
                prefix + "/jobs/{id}/resume",
                RouteAccess.OPERATORS,
                context -> json(jobs.retry(
                        context.pathParam("id"),
                        RequestAuthenticator.user(context).name())));
    }

    private JsonObject build(Context context) {
        Model model = project.model();
        CubeDefinition cube = model.requireCube(context.pathParam("name"));
        JsonBody body = JsonBody.of(context, limits.requestBytes());
        String buildType = body.requireText("buildType");
        if (!buildType.matches("BUILD|REFRESH|MERGE")) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "buildType is BUILD, REFRESH or MERGE, not \"" + buildType + "\".");
        }
        boolean merges = buildType.equals("MERGE");
        long start = body.integer("startTime").orElse(0L);
        long end = body.integer("endTime").orElse(0L);
        if (!merges && start == 0 && (end == 0 || end == Long.MAX_VALUE)) {
            // Kylin's full build.
            return submit(context, JobRequest.of(Command.SYNC, cube.name()));
        }
        if (end == 0) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "The body needs \"endTime\", in milliseconds since 1970.");
        }
        Timeline timeline = new Timeline(model.zone(), cube.time().grain());
        String to = KylinTime.bound("endTime", end, timeline);
        String from = (start == 0 && buildType.equals("BUILD") ? endOfLastSegment(cube, to) : Optional.<String>empty())
                .orElseGet(() -> KylinTime.bound("startTime", start, timeline));
        JobRequest request = JobRequest.of(merges ? Command.MERGE : Command.BUILD, cube.name())
                .between(Optional.of(from), Optional.of(to))
                // A scheduler builds every day, with rows or not. A day that has lost its rows is still refused.
                .with(JobRequest.Flag.ALLOW_EMPTY, !merges);
        return submit(context, request);
    }

    private Optional<String> endOfLastSegment(CubeDefinition cube, String to) {
        Optional<String> end = inspections.segments(cube.name()).segments().stream()
                .flatMap(segment -> segment.range().to().stream())
                .max(Comparator.naturalOrder());
        if (end.isPresent() && end.get().compareTo(to) >= 0) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A startTime of 0 means the end of the last segment, " + end.get() + ", and that is not before "
                            + to + ". Give a startTime to build a range again.");
        }
        return end;
    }

    private List<JsonObject> fillHoles(Context context) {
        String cube = context.pathParam("name");
        return KylinCubes.holes(inspections.segments(cube))
                .map(gap -> submit(context, JobRequest.of(Command.BUILD, cube).over(gap)))
                .toList();
    }

    private JsonObject deleteSegment(Context context) {
        String cube = context.pathParam("name");
        String name = context.pathParam("segment");
        TimeRange range = inspections.segments(cube).segments().stream()
                .map(SegmentListing.Entry::range)
                .filter(dated ->
                        dated.from().isPresent() && KylinTime.segmentName(dated).equals(name))
                .findFirst()
                .orElseThrow(() -> new GalenaException(ErrorCode.NOT_FOUND, cube + " has no segment " + name + "."));
        Job drop = jobs.await(
                jobs.submit(
                                JobRequest.of(Command.DROP, cube).over(range),
                                RequestAuthenticator.user(context).name())
                        .id(),
                WAIT_FOR_DROP);
        if (drop.status() != Job.Status.FINISHED) {
            throw new GalenaException(
                    ErrorCode.CONFLICT,
                    drop.fault()
                            .map(Job.Fault::message)
                            .orElse("The segment is still there: its job " + drop.id() + " is "
                                    + drop.status().word() + "."));
        }
        return cubes.cube(RequestAuthenticator.user(context), cube);
    }

    private JsonObject submit(Context context, JobRequest request) {
        return json(jobs.submit(request, RequestAuthenticator.user(context).name()));
    }

    private List<JsonObject> list(Context context) {
        List<String> codes = context.queryParams("status").stream()
                .flatMap(value -> Stream.of(value.split(",")))
                .filter(code -> !code.isEmpty())
                .toList();
        Set<Job.Status> statuses = Stream.of(Job.Status.values())
                .filter(status -> codes.isEmpty()
                        || codes.contains(String.valueOf(kylin(status).code())))
                .collect(Collectors.toSet());
        JobManager.Filter filter = new JobManager.Filter(
                Optional.empty(),
                UrlParameters.text(context, "cubeName").orElse(""),
                statuses,
                KylinApi.limit(context),
                UrlParameters.count(context, "offset", 0));
        return visibility.isLimited(RequestAuthenticator.user(context))
                ? List.of()
                : jobs.list(filter).stream().map(this::json).toList();
    }

    private Job require(Context context) {
        visibility.requireUnlimited(RequestAuthenticator.user(context));
        return jobs.require(context.pathParam("id"));
    }

    /** A job has one log, so each of its steps shows all of it. */
    private JsonObject output(Context context) {
        Job job = require(context);
        return new JsonObject()
                .put("jobId", job.id())
                .put("stepId", context.pathParam("step"))
                .put("cmd_output", job.log().stream().map(Job.LogLine::text).collect(Collectors.joining("\n")));
    }

    private static KylinStatus kylin(Job.Status status) {
        return Objects.requireNonNull(STATUSES.get(status));
    }

    private JsonObject json(Job job) {
        JobRequest request = job.request();
        Optional<TimeRange> range = request.range();
        List<Job.Step> steps = job.steps();
        return new JsonObject()
                .put("uuid", job.id())
                .put(
                        "name",
                        request.type().name() + " CUBE - " + request.cube()
                                + range.map(dates -> " - " + KylinTime.segmentName(dates))
                                        .orElse(""))
                .put("type", request.type() == Command.MERGE ? "MERGE" : "BUILD")
                .put("related_cube", request.cube())
                .put("related_segment", range.map(dates -> KylinCubes.segmentId(request.cube(), dates)))
                .put("job_status", kylin(job.status()).name())
                .put("progress", (double) job.progress())
                .put(
                        "duration",
                        job.startedAt().stream()
                                .map(start -> (job.endedAt().orElse(clock.millis()) - start) / 1000)
                                .sum())
                .put("exec_start_time", job.startedAt().orElse(0))
                .put("exec_end_time", job.endedAt().orElse(0))
                .put("last_modified", job.changedAt())
                .put("submitter", job.submitter())
                .put("waiting_for", job.waitingFor())
                .put("error", job.fault().map(Job.Fault::message))
                .put(
                        "steps",
                        IntStream.range(0, steps.size()).boxed().toList(),
                        index -> new JsonObject()
                                .put("id", job.id() + "-" + index)
                                .put("name", steps.get(index).name())
                                .put("sequence_id", index)
                                .put(
                                        "step_status",
                                        kylin(steps.get(index).status()).name())
                                .put("exec_start_time", steps.get(index).startedAt())
                                .put("exec_end_time", steps.get(index).endedAt().orElse(0)));
    }
}
