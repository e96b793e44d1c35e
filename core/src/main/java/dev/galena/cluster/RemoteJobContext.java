package dev.galena.cluster;

import dev.galena.engine.InputFile;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileCache;
import dev.galena.storage.RemoteFileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One update's, audit's or statement's business with the cluster. It stops when that is cancelled, tells it of Spark's
 * progress on its own thread, and has a scratch folder that executors can read.
 */
public final class RemoteJobContext {
    private static final System.Logger LOG = System.getLogger(RemoteJobContext.class.getName());
    private static final int MOST_AT_ONCE = 16;

    private final ClusterAccess clusterAccess;
    private final Runnable check;
    private final Consumer<String> listener;
    private final String scratch;
    private final Thread owner = Thread.currentThread();
    private final Queue<String> notes = new ConcurrentLinkedQueue<>();
    private final Map<Object, RemoteFile> copies = new HashMap<>();
    private volatile boolean abandoned;
    private volatile boolean usedApplication;

    RemoteJobContext(ClusterAccess clusterAccess, Runnable check, Consumer<String> listener, String scratch) {
        this.clusterAccess = clusterAccess;
        this.check = check;
        this.listener = listener;
        this.scratch = scratch;
    }

    <T> T send(SparkRequest<T> request) {
        return clusterAccess.link().call(request, this::note, this::attend);
    }

    private void note(String text) {
        usedApplication = true;
        notes.add(text);
        attend();
    }

    private void attend() {
        check.run();
        if (abandoned) {
            throw new GalenaException(ErrorCode.CANCELLED, "Cancelled.");
        }
        if (Thread.currentThread().equals(owner)) {
            Stream.generate(notes::poll).takeWhile(Objects::nonNull).forEach(listener);
        }
    }

    /** Runs tasks side by side on executors. */
    public <T> List<TaskResult<T>> run(List<? extends ExecutorTask<T>> jobs) {
        if (jobs.isEmpty()) {
            return List.of();
        }
        List<Map<String, RemoteFile>> inputs = jobs.stream().map(this::inputsOf).toList();
        convert(inputs);
        List<TaskPayload<T>> parcels = IntStream.range(0, jobs.size())
                .mapToObj(i -> clusterAccess.parcel(jobs.get(i), inputs.get(i)))
                .toList();
        return send(new SparkRequest.RunTasks<>(parcels));
    }

    /**
     * What an executor must fetch for a task, by declared path. Where segments are remote, executors share no folder
     * with this machine, so its files are uploaded.
     */
    private Map<String, RemoteFile> inputsOf(ExecutorTask<?> task) {
        RemoteFileCache cache = clusterAccess.mirror();
        List<InputFile> declared = task.inputs().distinct().toList();
        Map<String, RemoteFile> inputs = new HashMap<>(cache.remoteFiles(
                declared.stream().map(file -> Path.of(file.path())).toList()));
        if (clusterAccess.segments().isPresent()) {
            declared.stream()
                    .filter(file -> !cache.holds(Path.of(file.path())))
                    .forEach(file -> inputs.put(file.path(), upload(file)));
        }
        return inputs;
    }

    /** Copies files to paths on this machine. */
    void download(Map<String, RemoteFile> files) {
        Map<String, RemoteFile> plain = new HashMap<>(files);
        convert(List.of(plain));
        clusterAccess.byFileSystem(plain).forEach(RemoteFileSystem::download);
    }

    /** Work that is tried again because the file has changed must not get the old copy. */
    private synchronized RemoteFile upload(InputFile file) {
        return copies.computeIfAbsent(file, key -> {
            Map<String, String> uris = Map.of(file.path(), scratch + "/" + UUID.randomUUID());
            return clusterAccess
                    .fileSystem(scratch)
                    .upload(uris)
                    .values()
                    .iterator()
                    .next();
        });
    }

    /** Puts Parquet copies in the place of the files that DuckDB cannot read. */
    private synchronized void convert(List<Map<String, RemoteFile>> inputs) {
        List<RemoteFile.Convertible> due = inputs.stream()
                .flatMap(files -> files.values().stream())
                .filter(file -> file instanceof RemoteFile.Convertible && !copies.containsKey(file))
                .map(RemoteFile.Convertible.class::cast)
                .distinct()
                .toList();
        if (!due.isEmpty()) {
            String folder = scratch + "/" + UUID.randomUUID();
            // Noted first, so that what a failure leaves is deleted too.
            copies.put(folder, due.get(0));
            List<RemoteFile.Listed> converted = clusterAccess.metastore().convertToParquet(due, folder);
            IntStream.range(0, due.size()).forEach(i -> copies.put(due.get(i), converted.get(i)));
        }
        inputs.forEach(files -> files.replaceAll((path, file) -> copies.getOrDefault(file, file)));
    }

    /** Does work that mostly waits for the cluster side by side. None of it is still running when this returns. */
    public <T> List<TaskResult<T>> together(List<Supplier<T>> work) {
        ExecutorService pool = Executors.newFixedThreadPool(Math.max(1, Math.min(work.size(), MOST_AT_ONCE)));
        List<Future<TaskResult<T>>> results = work.stream()
                .map(each -> pool.submit(() -> clusterAccess.on(this, () -> TaskResult.of(each))))
                .toList();
        pool.shutdown();
        try {
            return results.stream()
                    .map(result -> CancellableWait.until(result, this::attend))
                    .toList();
        } finally {
            abandoned = true;
            results.forEach(result -> CancellableWait.atMost(result, Duration.ofMinutes(1)));
            abandoned = false;
        }
    }

    /** Deletes the copies that were made for executors, and tells whether there were any. */
    public synchronized boolean dropCopies() {
        boolean any = !copies.isEmpty();
        if (any) {
            copies.clear();
            cleanUp(() ->
                    clusterAccess.fileSystem(scratch, this::sendUncancellable).delete(List.of(scratch)));
        }
        return any;
    }

    void end(boolean cancelled) {
        if (cancelled && usedApplication) {
            cleanUp(() -> sendUncancellable(new SparkRequest.StopApplication()));
        }
        dropCopies();
    }

    /** What this leaves undone goes with the process, or with the next update's clean-up. */
    private void cleanUp(Runnable work) {
        try {
            if (clusterAccess.link().isRunning()) {
                work.run();
            }
        } catch (GalenaException fault) {
            LOG.log(System.Logger.Level.DEBUG, "Clean-up failed", fault);
        }
    }

    private <T> T sendUncancellable(SparkRequest<T> request) {
        return clusterAccess.link().call(request, text -> {}, () -> {});
    }
}
