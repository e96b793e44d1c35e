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
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * The way to a Spark JVM, which is started on first use, and again if it has died. Open projects with equal settings
 * share one, so that a server that reads its model anew keeps it. Thread-safe.
 */
public final class SparkClient implements AutoCloseable {
    private static final Map<List<Object>, SparkClient> OPEN = new HashMap<>();

    private static volatile Optional<Path> relay = Optional.empty();

    private final Map<String, String> conf;
    private final ZoneId zone;
    private final Path folder;
    private final java.util.concurrent.Semaphore starting = new java.util.concurrent.Semaphore(1);
    private volatile Optional<SparkProcess> connection = Optional.empty();
    private volatile boolean relayed;
    private int users;

    private SparkClient(Map<String, String> conf, ZoneId zone, Path folder) {
        this.conf = conf;
        this.zone = zone;
        this.folder = folder;
    }

    /** Starts nothing yet. The JVM works and logs in the warehouse of the first project. */
    public static SparkClient open(Model model) {
        Map<String, String> conf = new TreeMap<>(model.cluster().conf());
        model.cluster().master().ifPresent(master -> conf.put("spark.master", master));
        conf.put("spark.galena.memory", Long.toString(model.memory()));
        synchronized (OPEN) {
            SparkClient sparkClient = OPEN.computeIfAbsent(
                    List.of(conf, model.zone()),
                    key -> new SparkClient(conf, model.zone(), model.warehouse().resolve("spark")));
            sparkClient.users++;
            return sparkClient;
        }
    }

    /** Makes this process start no Spark JVM, and use that of the {@link SparkClientProxy} on a socket. */
    public static void relayThrough(Path socket) {
        relay = Optional.of(socket);
    }

    /** Waits for the answer. Both callbacks run on this thread, and stop the request if they throw. */
    <T> T call(SparkRequest<T> request, Consumer<String> notes, Runnable whileWaiting) {
        whileWaiting.run();
        if (relay.isPresent()) {
            relayed = true;
            return SparkClientProxy.call(relay.orElseThrow(), request, notes, whileWaiting);
        }
        return running().orElseGet(() -> connect(notes, whileWaiting)).call(request, notes, whileWaiting);
    }

    /** Runs Spark SQL beside Galena's own jobs, as to make or read a Hive table. It gives the last statement's rows, as text. */
    public List<List<String>> sql(String... statements) {
        return call(new SparkRequest.RunSql(List.of(statements)), note -> {}, () -> {});
    }

    boolean isRunning() {
        return relayed || running().isPresent();
    }

    private Optional<SparkProcess> running() {
        return connection.filter(SparkProcess::isAlive);
    }

    private SparkProcess connect(Consumer<String> notes, Runnable whileWaiting) {
        notes.accept("Spark is starting");
        while (!starting.tryAcquire()) {
            whileWaiting.run();
            LockSupport.parkNanos(20_000_000);
        }
        try {
            if (!isRunning()) {
                connection = Optional.of(new SparkProcess(conf, zone, folder, whileWaiting));
            }
            return connection.orElseThrow();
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
        connection.ifPresent(SparkProcess::close);
    }
}
