package dev.galena.server.jobs;

import dev.galena.engine.Cancellation;
import dev.galena.segment.Progress;
import dev.galena.server.format.JsonObject;
import dev.galena.server.jobs.Job.Status;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job that is pending or running. Thread-safe. */
final class ActiveJob {
    private static final int STEPS_KEPT = 200;
    private static final int LINES_KEPT = 500;

    private final Job first;
    private final Clock clock;
    private final Cancellation cancellation = new Cancellation();
    private final Deque<Job.Step> steps = new ArrayDeque<>();
    private final Deque<Job.Line> log;
    private final int crashes;
    private Status status = Status.PENDING;
    private int progress;
    private OptionalLong startedAt = OptionalLong.empty();
    private long changedAt;
    private Optional<String> waitingFor = Optional.empty();
    private Optional<Job.Step> step = Optional.empty();
    private boolean joinedWhileRunning;
    private boolean closedToJoins;
    private boolean cancelledByUser;

    /** A new attempt at a job, which keeps its log. */
    ActiveJob(Job job, int crashes, Clock clock) {
        first = job;
        this.crashes = crashes;
        this.clock = clock;
        log = new ArrayDeque<>(job.log());
        changedAt = clock.millis();
    }

    String id() {
        return first.id();
    }

    JobRequest request() {
        return first.request();
    }

    Cancellation cancellation() {
        return cancellation;
    }

    synchronized boolean isRunning() {
        return status == Status.RUNNING;
    }

    synchronized void waitFor(String what) {
        waitingFor = Optional.of(what);
    }

    synchronized void start() {
        status = Status.RUNNING;
        startedAt = OptionalLong.of(clock.millis());
        waitingFor = Optional.empty();
        note("Started.");
    }

    /** Takes on an equal request, unless it is too late for that. */
    synchronized boolean join(String submitter) {
        if (closedToJoins || cancelledByUser) {
            return false;
        }
        joinedWhileRunning |= isRunning();
        note("The same request from " + submitter + " joined this job.");
        return true;
    }

    /** Leaves later requests to a job of their own. Returns whether one has joined since this job began. */
    synchronized boolean closeToJoins() {
        closedToJoins = true;
        return joinedWhileRunning;
    }

    void cancel(String user) {
        synchronized (this) {
            cancelledByUser = true;
            note("Cancelled by " + user + ".");
        }
        cancellation.cancel();
    }

    synchronized boolean wasCancelledByUser() {
        return cancelledByUser;
    }

    synchronized void note(String text) {
        changedAt = clock.millis();
        keep(log, new Job.Line(changedAt, text), LINES_KEPT);
    }

    synchronized void follow(Progress.Step next) {
        waitingFor = next.phase() == Progress.Phase.WAITING
                ? Optional.of("a command that is changing " + next.cube())
                : Optional.empty();
        if (next.total() > 0) {
            progress = Math.max(progress, Math.min(99, 100 * next.done() / next.total()));
        }
        switch (next.phase()) {
            case WAITING -> begin("Wait for another writer");
            case CHECKING -> begin("Compare with the source");
            case READING -> begin("Read " + next.subject());
            case WRITING -> begin("Write files");
            case COMMITTING -> begin("Commit");
            case COMMITTED -> note("Committed " + next.subject() + ", " + next.done() + " of " + next.total() + ".");
            case CLEANING -> begin("Clean up");
            case SPARK -> note(next.subject() + ".");
        }
    }

    private void begin(String name) {
        if (step.filter(current -> current.name().equals(name)).isEmpty()) {
            endStep(Status.FINISHED);
            changedAt = clock.millis();
            step = Optional.of(new Job.Step(name, Status.RUNNING, changedAt, OptionalLong.empty()));
        }
    }

    private void endStep(Status outcome) {
        step.ifPresent(current -> keep(
                steps,
                new Job.Step(current.name(), outcome, current.startedAt(), OptionalLong.of(clock.millis())),
                STEPS_KEPT));
        step = Optional.empty();
    }

    private static <T> void keep(Deque<T> items, T item, int most) {
        items.addLast(item);
        if (items.size() > most) {
            items.removeFirst();
        }
    }

    synchronized Job now() {
        return describe(Optional.empty(), Optional.empty());
    }

    /** Ends this attempt. A job that ends as pending is taken up at the next start. */
    synchronized Job end(Status outcome, Optional<JsonObject> result, Optional<Job.Fault> fault) {
        status = outcome;
        waitingFor = Optional.empty();
        endStep(outcome == Status.PENDING ? Status.CANCELLED : outcome);
        if (outcome == Status.FINISHED) {
            progress = 100;
            note("Finished.");
        }
        fault.ifPresent(failure -> note("Failed: " + failure.message()));
        return describe(result.map(JsonObject::fields), fault);
    }

    private Job describe(Optional<Map<String, @Nullable Object>> result, Optional<Job.Fault> fault) {
        return new Job(
                first.id(),
                first.request(),
                first.submitter(),
                status,
                progress,
                crashes,
                first.submittedAt(),
                startedAt,
                status.isOver() ? OptionalLong.of(changedAt) : OptionalLong.empty(),
                changedAt,
                waitingFor,
                Stream.concat(steps.stream(), step.stream()).toList(),
                List.copyOf(log),
                result,
                fault);
    }
}
