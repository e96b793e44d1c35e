package dev.galena.server.jobs;

import dev.galena.server.audit.AuditLog;
import dev.galena.server.format.JsonObject;
import dev.galena.server.jobs.Job.Status;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLog;
import dev.galena.server.project.ServerStore;
import dev.galena.server.project.ServerThreads;
import dev.galena.server.query.QueryThrottle;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Queues and runs jobs. Jobs that change the same cube run in the order of their arrival. Jobs that read the source
 * (builds) and jobs that only rearrange cuboids (merges) have separate limits on how many run at once. Thread-safe.
 */
public final class JobManager implements AutoCloseable {
    private static final String SCHEDULE = "schedule";
    private static final int MAX_ACTIVE = 1_000;
    /** A job fails after so many crashes of the server, so that it cannot crash every restart. */
    private static final int MAX_CRASHES = 3;

    private final ReloadingProject project;
    private final JobStore store;
    private final Slots slots;
    private final QueryThrottle throttle;
    private final Clock clock;
    private final ServerLog log;
    private final AuditLog audit;
    private final Listener listener;
    private final ExecutorService workers = Executors.newCachedThreadPool(ServerThreads.named("job"));
    private final Map<String, ActiveJob> active = new LinkedHashMap<>();
    private boolean open;

    /** How many jobs of each kind run at once. */
    public record Slots(int builds, int merges) {}

    /**
     * Which jobs to list.
     *
     * @param namePart text that the cube's name must contain
     */
    public record Filter(Optional<String> cube, String namePart, Set<Status> statuses, int limit, int offset) {}

    /** Is called for each job that ends. It must not block. */
    @FunctionalInterface
    public interface Listener {
        void ended(Job job, boolean auditFoundFaults);
    }

    public JobManager(
            ReloadingProject project,
            ServerStore store,
            Slots slots,
            QueryThrottle throttle,
            Clock clock,
            ServerLog log,
            AuditLog audit,
            Listener listener) {
        this.throttle = throttle;
        this.project = project;
        this.store = new JobStore(store);
        this.slots = slots;
        this.clock = clock;
        this.log = log;
        this.audit = audit;
        this.listener = listener;
        this.store.unfinished().forEach(this::recover);
    }

    private void recover(Job job) {
        int crashes = job.crashes() + (job.status() == Status.RUNNING ? 1 : 0);
        ActiveJob again = new ActiveJob(job, crashes, clock);
        if (crashes >= MAX_CRASHES) {
            end(
                    again,
                    Status.FAILED,
                    Optional.empty(),
                    Optional.of(new Job.Fault(
                            ErrorCode.LIMIT_EXCEEDED,
                            "The server died " + crashes
                                    + " times while this job ran. Check the machine's memory, then retry.")),
                    false);
            return;
        }
        if (job.status() == Status.RUNNING) {
            again.log("The server died while this job ran. What it had committed stays, and it runs again.");
            store.save(again.snapshot());
        }
        active.put(job.id(), again);
    }

    /** Lets jobs run. */
    public synchronized void start() {
        open = true;
        dispatch();
    }

    /** Queues a request, or joins the job that is under way for an equal one. */
    public Job submit(JobRequest request, String submitter) {
        JobRequest normal = JobRunner.normalize(project.model(), request);
        return audited(
                "job_submitted",
                submitter,
                enqueue(Job.pending(normal, submitter, clock.millis()), submitter, "Submitted by ", MAX_ACTIVE));
    }

    /** Ignores the queue's limit, since a scheduled run must neither be lost nor keep the server from starting. */
    void submitScheduled(JobRequest request) {
        audited(
                "job_submitted",
                SCHEDULE,
                enqueue(Job.pending(request, SCHEDULE, clock.millis()), SCHEDULE, "Submitted by ", Integer.MAX_VALUE));
    }

    /** Runs a failed or cancelled job again, under its id. */
    public synchronized Job retry(String id, String user) {
        Job job = require(id);
        if (job.status() == Status.FINISHED) {
            throw new GalenaException(ErrorCode.CONFLICT, "The job " + id + " has finished. Submit a new one.");
        }
        return job.status().isOver()
                ? audited("job_retried", user, enqueue(job, user, "Retried by ", MAX_ACTIVE))
                : job;
    }

    private Job audited(String event, String user, Job job) {
        audit.record(event, user, JobJson.auditDetails(job));
        return job;
    }

    private synchronized Job enqueue(Job job, String user, String verb, int limit) {
        Optional<ActiveJob> same = joinable(job.request());
        if (same.isPresent() && same.get().join(user)) {
            return same.get().snapshot();
        }
        if (active.size() >= limit) {
            throw new GalenaException(
                    ErrorCode.BUSY, limit + " jobs are waiting, which is the limit. Try again when some have run.");
        }
        ActiveJob added = new ActiveJob(job, 0, clock);
        added.log(verb + user + ".");
        store.enqueue(added.snapshot());
        active.put(added.id(), added);
        dispatch();
        return added.snapshot();
    }

    /**
     * Finds an equal active job whose effect is the same as a new job's would be. It is not the same if a drop or an
     * unseal of the cube is queued after it. For a job that works on what is built, such as a merge, it is not the same
     * if any other job of the cube is queued after it.
     */
    private Optional<ActiveJob> joinable(JobRequest request) {
        Optional<ActiveJob> same = Optional.empty();
        for (ActiveJob job : active.values()) {
            JobRequest other = job.request();
            if (other.equals(request)) {
                same = Optional.of(job);
            } else if (Sql.sameName(other.cube(), request.cube())
                    && (isDropOrUnseal(other) || !request.type().readsSource())) {
                same = Optional.empty();
            }
        }
        return same;
    }

    private static boolean isDropOrUnseal(JobRequest request) {
        return request.type() == JobRequest.Command.DROP || request.type() == JobRequest.Command.UNSEAL;
    }

    /** Cancels a job. What it has already committed stays. */
    public synchronized Job cancel(String id, String user) {
        ActiveJob job = active.get(id);
        if (job == null) {
            Job ended = require(id);
            if (ended.status() == Status.FINISHED) {
                throw new GalenaException(
                        ErrorCode.CONFLICT, "The job " + id + " has finished, so it cannot be cancelled.");
            }
            return ended;
        }
        job.cancel(user);
        audited("job_cancelled", user, job.snapshot());
        if (!job.isRunning()) {
            end(job, Status.CANCELLED, Optional.empty(), Optional.empty(), false);
        }
        return await(id, Duration.ofSeconds(5));
    }

    /** Removes a job that has ended from the history, and returns it. What it has built stays. */
    public synchronized Job remove(String id, String user) {
        Job job = require(id);
        if (!job.status().isOver()) {
            throw new GalenaException(
                    ErrorCode.CONFLICT,
                    "The job " + id + " is " + job.status().word() + ". Cancel it first, or wait until it ends.");
        }
        store.delete(id);
        return audited("job_removed", user, job);
    }

    public synchronized Job require(String id) {
        return Optional.ofNullable(active.get(id))
                .map(ActiveJob::snapshot)
                .or(() -> store.find(id))
                .orElseThrow(() -> new GalenaException(ErrorCode.NOT_FOUND, "There is no job " + id + "."));
    }

    /** Waits until the job ends or the time is up, and returns its state then. */
    public synchronized Job await(String id, Duration time) {
        long deadline = System.nanoTime() + time.toNanos();
        try {
            while (open && active.containsKey(id) && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
        return require(id);
    }

    /** The newest first. */
    public synchronized List<Job> list(Filter filter) {
        return store.list(filter).stream()
                .map(job -> Optional.ofNullable(active.get(job.id()))
                        .map(ActiveJob::snapshot)
                        .orElse(job))
                .toList();
    }

    public synchronized long count(Status status) {
        return active.values().stream()
                .filter(job -> (job.isRunning() ? Status.RUNNING : Status.PENDING) == status)
                .count();
    }

    private void dispatch() {
        Map<String, ActiveJob> lastOfCube = new HashMap<>();
        for (ActiveJob job : active.values()) {
            JobRequest request = job.request();
            ActiveJob ahead = request.type().changesCube() ? lastOfCube.put(Sql.fold(request.cube()), job) : null;
            if (job.isRunning() || !open) {
                continue;
            }
            boolean builds = request.type().readsSource();
            int limit = builds ? slots.builds() : slots.merges();
            if (ahead != null) {
                job.setWaitingFor(
                        "the job " + ahead.id() + " (" + ahead.request().name() + ")");
            } else if (running(builds) >= limit) {
                job.setWaitingFor("a free " + (builds ? "build" : "merge") + " slot; the server has " + limit);
            } else {
                job.start();
                workers.execute(() -> run(job));
            }
        }
    }

    private long running(boolean builds) {
        return active.values().stream()
                .filter(job -> job.isRunning() && job.request().type().readsSource() == builds)
                .count();
    }

    private void run(ActiveJob job) {
        try {
            synchronized (this) {
                store.save(job.snapshot());
            }
            JobRunner.Outcome outcome = throttle.runJob(() -> project.use(galena -> JobRunner.run(galena, job)));
            end(
                    job,
                    outcome.fault().isEmpty() ? Status.FINISHED : Status.FAILED,
                    Optional.of(outcome.result()),
                    outcome.fault(),
                    outcome.auditFoundFaults());
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError thrown) {
            if (job.cancellation().isCancelled()) {
                end(
                        job,
                        job.wasCancelledByUser() ? Status.CANCELLED : Status.PENDING,
                        Optional.empty(),
                        Optional.empty(),
                        false);
            } else {
                GalenaException fault = log.translate(thrown);
                end(
                        job,
                        Status.FAILED,
                        Optional.empty(),
                        Optional.of(new Job.Fault(fault.code(), fault.getMessage())),
                        false);
            }
        }
    }

    private synchronized void end(
            ActiveJob job,
            Status status,
            Optional<JsonObject> result,
            Optional<Job.Fault> fault,
            boolean auditFoundFaults) {
        Job ended = job.end(status, result, fault);
        active.remove(job.id());
        try {
            store.save(ended);
        } catch (GalenaException unsaved) {
            log.write("The end of the job " + job.id() + " was not recorded, so it will run again at the next start. "
                    + unsaved.getMessage());
        }
        if (status.isOver()) {
            log.write(job.request().name() + ": " + status.word()
                    + fault.map(failure -> ". " + failure.message()).orElse("."));
            listener.ended(ended, auditFoundFaults);
        }
        notifyAll();
        dispatch();
    }

    /** Stops the running jobs. They run again when the server next starts. */
    @Override
    public void close() {
        synchronized (this) {
            open = false;
            active.values().stream().filter(ActiveJob::isRunning).forEach(job -> {
                job.log("The server is shutting down. This job goes on when it starts again.");
                job.cancellation().cancel();
            });
            notifyAll();
        }
        ServerThreads.stop(workers);
    }
}
