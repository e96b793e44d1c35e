package dev.galena.cluster;

import dev.galena.engine.Cancellation;
import dev.galena.model.Model;
import dev.galena.storage.LocalFiles;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileCache;
import dev.galena.storage.RemoteFileSystem;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One open project's access to the cluster. It starts nothing until it is used. Thread-safe. */
public final class ClusterAccess implements AutoCloseable {
    /** The folder beside remote segments in which each process has its scratch files. */
    public static final String SCRATCH = "scratch";

    /** Listing a table may need the cluster too, far below any code that knows who waits for it. */
    private static final ThreadLocal<Map<ClusterAccess, RemoteJobContext>> ERRANDS =
            ThreadLocal.withInitial(HashMap::new);

    private final Model model;
    private final Path own;
    private final SparkClient sparkClient;
    private final SparkRequest.Sender sender = this::send;
    private final RemoteFileCache remoteFileCache;

    /** Takes a folder for the cache, and one that is this process's own, named by its id. */
    public ClusterAccess(Model model, Path cache, Path own, RemoteFileCache.Guard guard) {
        this.model = model;
        this.own = own;
        sparkClient = SparkClient.open(model);
        remoteFileCache = new RemoteFileCache(this::download, cache, own, guard, model.cluster());
    }

    public RemoteFileCache mirror() {
        return remoteFileCache;
    }

    SparkClient link() {
        return sparkClient;
    }

    Optional<String> segments() {
        return model.cluster().segments();
    }

    /** Does work whose requests on this thread heed a cancellation, and report to a listener. Cancelling stops the Spark application. */
    public <T> T attending(Cancellation cancellation, Consumer<String> listener, Supplier<T> work) {
        RemoteJobContext remoteJobContext = errand(cancellation::check, listener);
        try {
            return on(remoteJobContext, work);
        } finally {
            remoteJobContext.end(cancellation.isCancelled());
        }
    }

    /** Does work as part of this thread's errand, or else of one of its own. */
    public <T> T within(Function<RemoteJobContext, T> work) {
        return within(new Cancellation(), work);
    }

    private <T> T within(Cancellation cancellation, Function<RemoteJobContext, T> work) {
        RemoteJobContext current = ERRANDS.get().get(this);
        return current == null ? attending(cancellation, text -> {}, () -> within(work)) : work.apply(current);
    }

    /** The file system that serves a URI. Its calls belong to this thread's job. */
    public RemoteFileSystem fileSystem(String uri) {
        return fileSystem(uri, sender);
    }

    /** The one place that chooses the file system for a URI. The Spark JVM's Hadoop serves every scheme. */
    RemoteFileSystem fileSystem(String uri, SparkRequest.Sender sender) {
        return new FileSystemClient(sender);
    }

    /** Splits a batch of files, given by any key, between the file systems that serve them. */
    public <F extends RemoteFile> Map<RemoteFileSystem, Map<String, F>> byFileSystem(Map<String, F> files) {
        return files.entrySet().stream()
                .collect(Collectors.groupingBy(
                        entry -> fileSystem(entry.getValue().uri()),
                        Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** Its calls belong to this thread's job. */
    public Metastore metastore() {
        return new MetastoreClient(sender);
    }

    private <T> T send(SparkRequest<T> request) {
        return within(job -> job.send(request));
    }

    private void download(Map<String, RemoteFile> files, Cancellation cancellation) {
        within(cancellation, job -> {
            job.download(files);
            return true;
        });
    }

    private RemoteJobContext errand(Runnable check, Consumer<String> listener) {
        String folder = segments()
                .map(uri -> uri + "/" + SCRATCH + "/" + own.getFileName())
                .orElse("file:" + own);
        return new RemoteJobContext(this, check, listener, folder + "/" + UUID.randomUUID());
    }

    <T> T on(RemoteJobContext remoteJobContext, Supplier<T> work) {
        Map<ClusterAccess, RemoteJobContext> errands = ERRANDS.get();
        Optional<RemoteJobContext> outer = Optional.ofNullable(errands.put(this, remoteJobContext));
        try {
            return work.get();
        } finally {
            outer.ifPresentOrElse(earlier -> errands.put(this, earlier), () -> errands.remove(this));
        }
    }

    <T> TaskPayload<T> parcel(ExecutorTask<T> executorTask, Map<String, RemoteFile> inputs) {
        return new TaskPayload<>(
                executorTask,
                inputs,
                model.zone(),
                model.memory(),
                segments().isPresent()
                        ? ""
                        : Objects.requireNonNull(own.getParent()).toString());
    }

    /** Runs work in an empty folder on the warehouse's disk, which is deleted afterwards. */
    public <T> T withTemporaryFolder(LocalFiles.FolderWork<T> work) {
        return LocalFiles.withTemporaryFolder(own, work);
    }

    @Override
    public void close() {
        sparkClient.close();
    }
}
