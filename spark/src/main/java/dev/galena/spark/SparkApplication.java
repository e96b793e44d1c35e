package dev.galena.spark;

import dev.galena.cluster.RpcServer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.SparkStatusTracker;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.OptionConverters;

/**
 * The Spark application. It starts on first use and stops when idle, so that a server holds no executors between
 * builds. Thread-safe.
 */
final class SparkApplication {
    private static final long POLL_MILLISECONDS = 200;
    private static final long MEBIBYTE = 1 << 20;
    /** What Spark itself would add to an executor's heap. */
    private static final long DEFAULT_OVERHEAD = 384 * MEBIBYTE;

    private static final String LOOPBACK = "127.0.0.1";
    private static final Pattern LOCAL = Pattern.compile("local(?:\\[(\\d+|\\*)(?:\\s*,\\s*\\d+)?])?");

    private final SparkConf conf;
    private final long idleSeconds;
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
    private @Nullable SparkContext context;
    private volatile @Nullable Broadcast<SerializableConfiguration> hadoopSettings;
    private Optional<ScheduledFuture<?>> idleStop = Optional.empty();
    private int users;

    SparkApplication(SparkConf submitted) {
        conf = submitted
                .clone()
                .set("spark.sql.catalogImplementation", "hive")
                // Otherwise ${env:NAME} in a column's name would be replaced, even inside quotes.
                .set("spark.sql.variable.substitute", "false")
                .setIfMissing("spark.log.level", "WARN")
                .setIfMissing("spark.ui.enabled", "false")
                .setIfMissing("spark.ui.showConsoleProgress", "false");
        idleSeconds = conf.getTimeAsSeconds("spark.galena.idleTimeout", "60s");
        // DuckDB's memory lies outside the heap, and a container that outgrows its share is killed.
        long tasks = Math.max(1, conf.getInt("spark.executor.cores", 1) / conf.getInt("spark.task.cpus", 1));
        conf.setIfMissing(
                "spark.executor.memoryOverhead",
                (DEFAULT_OVERHEAD + tasks * conf.getLong("spark.galena.memory", 0)) / MEBIBYTE + "m");
        if (LOCAL.matcher(conf.get("spark.master")).matches()) {
            // Tasks run in this JVM, which has the jars.
            conf.remove("spark.jars");
            // Even a local Spark listens, by default on the network, and deserializes what anyone sends.
            conf.setIfMissing("spark.driver.host", LOOPBACK)
                    .setIfMissing("spark.driver.bindAddress", conf.get("spark.driver.host"))
                    .setIfMissing("spark.authenticate", "true");
        }
    }

    SparkConf settings() {
        return conf.clone();
    }

    /**
     * How many threads DuckDB may use in a task: the executor's cores, so that a task that runs alone can use them all.
     * 0 means all of the machine's.
     */
    int executorCores() {
        Matcher local = LOCAL.matcher(conf.get("spark.master"));
        if (local.matches()) {
            return Integer.parseInt(
                    Objects.requireNonNullElse(local.group(1), "1").replace("*", "0"));
        }
        return conf.getInt("spark.executor.cores", conf.get("spark.master").startsWith("spark://") ? 0 : 1);
    }

    /** Hadoop's settings for executors. Call it only inside {@link #use}. */
    Broadcast<SerializableConfiguration> hadoopSettings() {
        return Objects.requireNonNull(hadoopSettings);
    }

    /** Runs work whose Spark jobs report their progress to a request, and are cancelled with it. */
    <T> T use(RpcServer.Call call, Function<SparkContext, T> work) {
        SparkContext spark = acquire(call);
        String group = "galena-" + call.number();
        JobMonitor monitor = new JobMonitor(spark, group, call);
        Future<?> monitoring =
                timer.scheduleWithFixedDelay(monitor, POLL_MILLISECONDS, POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
        try {
            spark.setJobGroup(group, "Galena", true);
            monitor.run();
            return work.apply(spark);
        } finally {
            monitoring.cancel(false);
            if (call.cancellation().isCancelled() && !spark.isStopped()) {
                Thread.interrupted();
                spark.cancelJobGroup(group);
            }
            release();
        }
    }

    private synchronized SparkContext acquire(RpcServer.Call call) {
        idleStop.ifPresent(stop -> stop.cancel(false));
        if (context == null || context.isStopped()) {
            call.progress().accept("Spark is starting an application on " + conf.get("spark.master"));
            SparkContext started = new SparkContext(conf);
            context = started;
            hadoopSettings = JavaSparkContext.fromSparkContext(started)
                    .broadcast(new SerializableConfiguration(started.hadoopConfiguration()));
        }
        users++;
        return context;
    }

    private synchronized void release() {
        if (--users == 0) {
            idleStop = Optional.of(timer.schedule(this::stopUnlessUsed, idleSeconds, TimeUnit.SECONDS));
        }
    }

    synchronized void stopUnlessUsed() {
        if (users == 0 && context != null) {
            context.stop();
            context = null;
        }
    }

    /**
     * Reports the progress of a request's Spark jobs whenever it changes, and cancels them if the request is cancelled.
     */
    private static final class JobMonitor implements Runnable {
        private final SparkContext spark;
        private final String group;
        private final RpcServer.Call call;
        private String reported = "";

        JobMonitor(SparkContext spark, String group, RpcServer.Call call) {
            this.spark = spark;
            this.group = group;
            this.call = call;
        }

        @Override
        public synchronized void run() {
            if (call.cancellation().isCancelled()) {
                spark.cancelJobGroup(group);
                return;
            }
            SparkStatusTracker status = spark.statusTracker();
            List<SparkStageInfo> stages = IntStream.of(status.getJobIdsForGroup(group))
                    .boxed()
                    .flatMap(job -> OptionConverters.toJava(status.getJobInfo(job)).stream())
                    .flatMap(job -> IntStream.of(job.stageIds()).boxed())
                    .flatMap(stage -> OptionConverters.toJava(status.getStageInfo(stage)).stream())
                    .toList();
            int failed =
                    stages.stream().mapToInt(SparkStageInfo::numFailedTasks).sum();
            // The driver is listed among the executors.
            boolean noExecutors = !spark.isLocal() && status.getExecutorInfos().length <= 1;
            String text = "Spark " + spark.applicationId() + ": "
                    + (noExecutors
                            ? "waiting for executors"
                            : stages.isEmpty()
                                    ? "submitting tasks"
                                    : stages.stream()
                                                    .mapToInt(SparkStageInfo::numCompletedTasks)
                                                    .sum() + " of "
                                            + stages.stream()
                                                    .mapToInt(SparkStageInfo::numTasks)
                                                    .sum() + " tasks done, "
                                            + stages.stream()
                                                    .mapToInt(SparkStageInfo::numActiveTasks)
                                                    .sum() + " running"
                                            + (failed == 0 ? "" : ", " + failed + " failed and tried again"));
            if (!text.equals(reported)) {
                reported = text;
                call.progress().accept(text);
            }
        }
    }
}
