package dev.galena.cluster;

import dev.galena.engine.Cancellation;
import dev.galena.model.Model;
import dev.galena.model.RemoteUri;
import dev.galena.plugin.Plugins;
import dev.galena.storage.LocalFiles;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileCache;
import dev.galena.storage.RemoteFileSystem;
import dev.galena.storage.S3Provider;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * One open project's access to remote files, Hive and Spark's executors. It starts nothing until it is used.
 *
 * <p>Every request belongs to a job: an update, an audit or a statement. That is the one that {@link #runJob} has begun
 * on the calling thread, or else a new one for that request alone. Thread-safe.
 */
public final class ClusterAccess implements AutoCloseable {
    /** The folder beside remote segments in which each process has its scratch files. */
    public static final String SCRATCH = "scratch";

    /** Kept by thread, since code that is given no job, such as the listing of a table, sends requests too. */
    private static final ThreadLocal<Map<ClusterAccess, RemoteJobContext>> CURRENT_JOBS =
            ThreadLocal.withInitial(HashMap::new);

    private final Model model;
    private final Path processFolder;
    private final SparkClient client;
    private final SparkRequest.Sender sender = this::send;
    private final Runnable checkCancelled = this::checkCancelled;
    private final RemoteFileCache cache;
    private Optional<S3Provider.Clients> s3 = Optional.empty();

    /** The process's folder holds its temporary files, and is named by its id. */
    public ClusterAccess(Model model, Path cacheFolder, Path processFolder, RemoteFileCache.Guard guard) {
        this.model = model;
        this.processFolder = processFolder;
        client = SparkClient.open(model);
        cache = new RemoteFileCache(this::download, cacheFolder, processFolder, guard, model.cluster());
    }

    public RemoteFileCache cache() {
        return cache;
    }

    public Metastore metastore() {
        return new MetastoreClient(sender);
    }

    /** The file system that serves a URI. For S3 this loads the AWS SDK, so ask only when there is work for it. */
    public RemoteFileSystem fileSystem(String uri) {
        return inProcess(uri, checkCancelled).orElseGet(() -> new FileSystemClient(sender));
    }

    /** The file system that serves a URI without the Spark JVM, whose Hadoop serves all others. */
    Optional<RemoteFileSystem> inProcess(String uri, Runnable whileWaiting) {
        return RemoteUri.parse(uri).filter(RemoteUri::isS3).flatMap(parsed -> s3().fileSystem(parsed, whileWaiting));
    }

    private synchronized S3Provider.Clients s3() {
        if (s3.isEmpty()) {
            s3 = Optional.of(
                    Plugins.require(S3Provider.class, "S3").open(model.cluster().conf()));
        }
        return s3.get();
    }

    private void checkCancelled() {
        Optional.ofNullable(CURRENT_JOBS.get().get(this)).ifPresent(RemoteJobContext::poll);
        Cancellation.current().check();
    }

    /** Divides a batch of files between the file systems that serve them. Each file keeps its key. */
    public <F extends RemoteFile> Map<RemoteFileSystem, Map<String, F>> byFileSystem(Map<String, F> files) {
        return files.entrySet().stream()
                .collect(Collectors.groupingBy(
                        entry -> fileSystem(entry.getValue().uri()),
                        Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /**
     * Runs work as one job. Its requests stop when it is cancelled, and the listener gets Spark's progress on this
     * thread. Cancelling a job that has used the Spark application also stops that, unless another job is using it.
     */
    public <T> T runJob(Cancellation cancellation, Consumer<String> listener, Supplier<T> work) {
        String scratch = model.cluster()
                .segments()
                .map(uri -> uri + "/" + SCRATCH + "/" + processFolder.getFileName())
                .orElse("file:" + processFolder);
        RemoteJobContext job = new RemoteJobContext(this, cancellation, listener, scratch + "/" + UUID.randomUUID());
        try {
            return runAs(job, work);
        } finally {
            job.end();
        }
    }

    /** Runs tasks in parallel on executors. Returns their results in the same order. */
    public <T> List<TaskResult<T>> runTasks(List<? extends ExecutorTask<T>> tasks) {
        return inJob(job -> job.runTasks(tasks));
    }

    /**
     * Runs work that mostly waits for the cluster on several threads, as part of this thread's job. All of it has ended
     * on return.
     */
    public <T> List<TaskResult<T>> runConcurrently(List<Supplier<T>> work) {
        return inJob(job -> job.runConcurrently(work));
    }

    /**
     * Deletes the copies of input files that this thread's job has made for executors. The end of the job does so too.
     */
    public void deleteInputCopies() {
        inJob(job -> {
            job.deleteInputCopies();
            return true;
        });
    }

    /** Runs work in an empty folder on the warehouse's disk, which is deleted afterwards. */
    public <T> T withTemporaryFolder(LocalFiles.FolderWork<T> work) {
        return LocalFiles.withTemporaryFolder(processFolder, work);
    }

    private <T> T send(SparkRequest<T> request) {
        return inJob(job -> job.send(request));
    }

    private void download(Map<String, RemoteFile> files, Cancellation cancellation) {
        inJob(cancellation, job -> {
            job.download(files);
            return true;
        });
    }

    private <T> T inJob(Function<RemoteJobContext, T> work) {
        return inJob(new Cancellation(), work);
    }

    /** Runs work in this thread's job. If there is none, it begins one with this cancellation. */
    private <T> T inJob(Cancellation cancellation, Function<RemoteJobContext, T> work) {
        RemoteJobContext current = CURRENT_JOBS.get().get(this);
        return current == null ? runJob(cancellation, text -> {}, () -> inJob(work)) : work.apply(current);
    }

    /** Makes a job this thread's while some work runs. */
    <T> T runAs(RemoteJobContext job, Supplier<T> work) {
        Map<ClusterAccess, RemoteJobContext> jobs = CURRENT_JOBS.get();
        Optional<RemoteJobContext> outer = Optional.ofNullable(jobs.put(this, job));
        try {
            return work.get();
        } finally {
            outer.ifPresentOrElse(earlier -> jobs.put(this, earlier), () -> jobs.remove(this));
        }
    }

    SparkClient client() {
        return client;
    }

    boolean hasRemoteSegments() {
        return model.cluster().segments().isPresent();
    }

    <T> TaskPayload<T> payload(ExecutorTask<T> task, Map<String, RemoteFile> inputs) {
        String sharedFolder = hasRemoteSegments()
                ? ""
                : Objects.requireNonNull(processFolder.getParent()).toString();
        return new TaskPayload<>(task, inputs, model.zone(), model.memory(), sharedFolder);
    }

    @Override
    public synchronized void close() {
        try (client) {
            s3.ifPresent(S3Provider.Clients::close);
        }
    }
}
