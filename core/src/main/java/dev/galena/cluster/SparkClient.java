package dev.galena.cluster;

import dev.galena.model.Model;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Sends requests to a Spark JVM, which it starts on first use, and again if that has died. Open projects with equal
 * settings share one client, so a server keeps its Spark JVM when it reloads its model. Thread-safe.
 */
public final class SparkClient implements AutoCloseable {
    private static final Map<List<Object>, SparkClient> OPEN = new HashMap<>();

    private static volatile Optional<Path> proxy = Optional.empty();

    private final Map<String, String> conf;
    private final ZoneId zone;
    private final Path folder;
    private final Semaphore starting = new Semaphore(1);
    private volatile Optional<SparkProcess> process = Optional.empty();
    private volatile boolean usedProxy;
    private int users;

    private SparkClient(Map<String, String> conf, ZoneId zone, Path folder) {
        this.conf = conf;
        this.zone = zone;
        this.folder = folder;
    }

    /** Starts nothing yet. The JVM's working folder and log are in the warehouse of the first project that opens it. */
    public static SparkClient open(Model model) {
        Map<String, String> conf = new TreeMap<>(model.cluster().conf());
        model.cluster().master().ifPresent(master -> conf.put("spark.master", master));
        conf.put("spark.galena.memory", Long.toString(model.memory()));
        synchronized (OPEN) {
            SparkClient client = OPEN.computeIfAbsent(
                    List.of(conf, model.zone()),
                    key -> new SparkClient(conf, model.zone(), model.warehouse().resolve("spark")));
            client.users++;
            return client;
        }
    }

    /**
     * Makes this process send its requests to the {@link SparkClientProxy} on a socket, instead of starting a Spark
     * JVM.
     */
    public static void useProxy(Path socket) {
        proxy = Optional.of(socket);
    }

    /** Waits for the answer. Both callbacks run on this thread, and cancel the request if they throw. */
    <T> T call(SparkRequest<T> request, Consumer<String> progress, Runnable whileWaiting) {
        whileWaiting.run();
        if (proxy.isPresent()) {
            usedProxy = true;
            return SparkClientProxy.call(proxy.orElseThrow(), request, progress, whileWaiting);
        }
        return running().orElseGet(() -> connect(progress, whileWaiting)).call(request, progress, whileWaiting);
    }

    /**
     * Runs Spark SQL outside any job, for example to create a Hive table. Returns the last statement's rows as text.
     */
    public List<List<String>> sql(String... statements) {
        return call(new SparkRequest.RunSql(List.of(statements)), status -> {}, () -> {});
    }

    boolean isRunning() {
        return usedProxy || running().isPresent();
    }

    private Optional<SparkProcess> running() {
        return process.filter(SparkProcess::isAlive);
    }

    private SparkProcess connect(Consumer<String> progress, Runnable whileWaiting) {
        progress.accept("Spark is starting");
        while (!starting.tryAcquire()) {
            whileWaiting.run();
            LockSupport.parkNanos(20_000_000);
        }
        try {
            if (!isRunning()) {
                process = Optional.of(new SparkProcess(conf, zone, folder, whileWaiting));
            }
            return process.orElseThrow();
        } catch (IOException fault) {
            throw new GalenaException(
                    ErrorCode.CLUSTER,
                    "Cannot start Spark: " + fault.getMessage()
                            + ". Check SPARK_HOME if it is set, and else that Maven can fetch Spark's jars.",
                    fault);
        } finally {
            starting.release();
        }
    }

    @Override
    public void close() {
        synchronized (OPEN) {
            if (--users > 0) {
                return;
            }
            OPEN.values().remove(this);
        }
        process.ifPresent(SparkProcess::close);
    }
}
