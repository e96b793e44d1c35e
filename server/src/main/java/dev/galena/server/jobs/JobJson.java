package dev.galena.server.jobs;

import dev.galena.server.format.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A job as Galena's API and the webhook show it. */
public final class JobJson {
    private JobJson() {}

    /** Without its steps, log and result. */
    public static JsonObject summary(Job job) {
        JobRequest request = job.request();
        return new JsonObject()
                .put("id", job.id())
                .put("name", request.name())
                .put("type", request.type().word())
                .put("cube", request.cube())
                .put("from", request.from())
                .put("to", request.to())
                .put("flags", flags(request))
                .put("confirmed", request.confirmed(), JsonObject::of)
                .put("status", job.status().word())
                .put("progress", job.progress())
                .put("waiting_for", job.waitingFor())
                .put("submitter", job.submitter())
                .put("submitted_at", time(job.submittedAt()))
                .put("started_at", time(job.startedAt()))
                .put("ended_at", time(job.endedAt()))
                .put("error", job.fault().map(fault -> JsonObject.of(fault.code(), fault.message())));
    }

    public static JsonObject details(Job job) {
        return summary(job)
                .put(
                        "steps",
                        job.steps(),
                        step -> new JsonObject()
                                .put("name", step.name())
                                .put("status", step.status().word())
                                .put("started_at", time(step.startedAt()))
                                .put("ended_at", time(step.endedAt())))
                .put(
                        "log",
                        job.log(),
                        line -> new JsonObject().put("at", time(line.at())).put("text", line.text()))
                .put("result", job.result());
    }

    /** What the audit log says of a job. */
    static JsonObject auditDetails(Job job) {
        JobRequest request = job.request();
        JsonObject details = new JsonObject()
                .put("job", job.id())
                .put("name", request.name())
                .put("flags", flags(request))
                .put("confirmed", request.confirmed(), JsonObject::of);
        request.publication().ifPresent(publication -> details.put("target", publication.folder()));
        return details;
    }

    private static List<String> flags(JobRequest request) {
        return request.flags().stream().sorted().map(JobRequest.Flag::word).toList();
    }

    private static String time(long milliseconds) {
        return Instant.ofEpochMilli(milliseconds).toString();
    }

    private static Optional<String> time(OptionalLong milliseconds) {
        return milliseconds.stream().mapToObj(JobJson::time).findFirst();
    }
}
