package dev.galena.cluster;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Starts one Spark JVM, and sends requests to it. That JVM exits by itself when this process does. Thread-safe. */
final class SparkProcess implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(SparkProcess.class.getName());
    private static final String MAIN_CLASS = "dev.galena.spark.DriverMain";
    private static final int ACCEPT_MILLISECONDS = 100;
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

    private final SparkLog log;
    private final Process process;
    private final FutureTask<Boolean> logCopier;
    private final RpcChannel channel;
    private final AtomicLong numbers = new AtomicLong();
    private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
    private volatile boolean ended;

    private record Pending(CompletableFuture<TaskResult<?>> result, Queue<String> progress) {}

    SparkProcess(Map<String, String> conf, ZoneId zone, Path folder, Runnable whileWaiting) throws IOException {
        log = new SparkLog(folder);
        ProcessBuilder command = SparkLaunchCommand.submit(MAIN_CLASS, conf, zone, whileWaiting);
        String secret = UUID.randomUUID().toString();
        String answer = UUID.randomUUID().toString();
        try (ServerSocket server = new ServerSocket(0, 0, RpcChannel.loopback())) {
            command.environment().put(RpcChannel.ADDRESS, server.getLocalPort() + " " + secret + " " + answer);
            process = command.directory(folder.toFile())
                    .redirectError(ProcessBuilder.Redirect.PIPE)
                    .redirectErrorStream(true)
                    .start();
            logCopier = new FutureTask<>(() -> log.copy(process.getInputStream()), true);
            CancellableWait.startDaemon("galena-spark-log", logCopier);
            try {
                channel = accept(server, secret, answer, whileWaiting);
            } catch (IOException | RuntimeException fault) {
                kill();
                throw fault;
            }
        }
        CancellableWait.startDaemon("galena-spark-replies", this::listen);
    }

    private RpcChannel accept(ServerSocket server, String secret, String answer, Runnable whileWaiting)
            throws IOException {
        server.setSoTimeout(ACCEPT_MILLISECONDS);
        while (process.isAlive()) {
            whileWaiting.run();
            try {
                Socket socket = server.accept();
                if (RpcChannel.receivesSecret(socket, secret)) {
                    RpcChannel.sendSecret(socket, answer);
                    return new RpcChannel(socket);
                }
                socket.close();
            } catch (SocketTimeoutException notYet) {
                LOG.log(System.Logger.Level.TRACE, "Spark is starting");
            }
        }
        throw exitError("Spark did not start");
    }

    private void listen() {
        try {
            while (true) {
                RpcChannel.Message message = channel.receive();
                if (message instanceof RpcChannel.Hello hello) {
                    log.addSecrets(hello.secrets());
                } else if (message instanceof RpcChannel.Status status) {
                    find(status.number()).ifPresent(call -> call.progress().add(log.redact(status.text())));
                } else if (message instanceof RpcChannel.Reply reply) {
                    find(reply.number()).ifPresent(call -> call.result().complete(reply.result()));
                }
            }
        } catch (IOException closed) {
            LOG.log(System.Logger.Level.DEBUG, "The Spark JVM has gone", closed);
        } finally {
            close();
        }
    }

    private Optional<Pending> find(long number) {
        return Optional.ofNullable(pending.get(number));
    }

    boolean isAlive() {
        return !ended;
    }

    /** Waits for the answer. Both callbacks run on this thread, and cancel the request if they throw. */
    <T> T call(SparkRequest<T> request, Consumer<String> progress, Runnable whileWaiting) {
        long number = numbers.incrementAndGet();
        Pending call = new Pending(new CompletableFuture<>(), new ConcurrentLinkedQueue<>());
        Runnable passProgress = () -> Stream.generate(call.progress()::poll)
                .takeWhile(Objects::nonNull)
                .forEach(progress);
        pending.put(number, call);
        try {
            send(new RpcChannel.Request(number, request));
            @SuppressWarnings("unchecked")
            TaskResult<T> result = (TaskResult<T>) CancellableWait.until(call.result(), () -> {
                passProgress.run();
                whileWaiting.run();
                if (ended && !call.result().isDone()) {
                    throw exitError("Spark's driver has stopped");
                }
            });
            passProgress.run();
            if (result instanceof TaskResult.Failed<T> failed) {
                ErrorCode code = failed.fault().code();
                String message = log.redact(failed.fault().getMessage());
                throw new GalenaException(
                        code, code == ErrorCode.CLUSTER ? sentence(message) + log.reference() : message);
            }
            return result.get();
        } finally {
            if (!call.result().isDone() && !ended) {
                // The caller deletes the request's files next, so wait until it has stopped writing them.
                send(new RpcChannel.Cancel(number));
                CancellableWait.atMost(call.result(), STOP_TIMEOUT);
            }
            pending.remove(number);
        }
    }

    private void send(RpcChannel.Message message) {
        try {
            channel.send(message);
        } catch (java.io.ObjectStreamException fault) {
            throw new IllegalArgumentException("A request cannot be serialized", fault);
        } catch (IOException closed) {
            ended = true;
        }
    }

    private GalenaException exitError(String what) {
        CancellableWait.atMost(logCopier, Duration.ofSeconds(1));
        String status = process.isAlive() ? "" : ", with exit status " + process.exitValue();
        return new GalenaException(
                ErrorCode.CLUSTER, sentence(what + status) + sentence(log.lastError()) + log.reference());
    }

    private static String sentence(String text) {
        return text.isEmpty() ? "" : text + (text.endsWith(".") ? " " : ". ");
    }

    private void kill() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }

    @Override
    public void close() {
        ended = true;
        try {
            channel.close();
        } catch (IOException fault) {
            LOG.log(System.Logger.Level.DEBUG, "Closed already", fault);
        }
        if (!CancellableWait.atMost(process.onExit(), STOP_TIMEOUT)) {
            kill();
        }
    }
}
