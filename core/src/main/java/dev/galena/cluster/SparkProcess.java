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

/** One Spark JVM, from its start to its end. It ends by itself when this process does. Thread-safe. */
final class SparkProcess implements AutoCloseable {

    private static final System.Logger LOG = System.getLogger(SparkProcess.class.getName());
    private static final String MAIN_CLASS = "dev.galena.spark.DriverMain";
    private static final int ACCEPT_MILLISECONDS = 100;
    private static final Duration LONGEST_STOP = Duration.ofSeconds(20);

    private final SparkLog log;
    private final Process process;
    private final FutureTask<Boolean> logged;
    private final RpcChannel rpcChannel;
    private final AtomicLong numbers = new AtomicLong();
    private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
    private volatile boolean ended;

    private record Pending(CompletableFuture<TaskResult<?>> outcome, Queue<String> notes) {}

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
            logged = new FutureTask<>(() -> log.copy(process.getInputStream()), true);
            CancellableWait.start("galena-spark-log", logged);
            try {
                rpcChannel = accept(server, secret, answer, whileWaiting);
            } catch (IOException | RuntimeException fault) {
                kill();
                throw fault;
            }
        }
        CancellableWait.start("galena-spark-replies", this::listen);
    }

    private RpcChannel accept(ServerSocket server, String secret, String answer, Runnable whileWaiting)
            throws IOException {
        server.setSoTimeout(ACCEPT_MILLISECONDS);
        while (process.isAlive()) {
            whileWaiting.run();
            try {
                Socket socket = server.accept();
                if (RpcChannel.hears(socket, secret)) {
                    RpcChannel.say(socket, answer);
                    return new RpcChannel(socket);
                }
                socket.close();
            } catch (SocketTimeoutException notYet) {
                LOG.log(System.Logger.Level.TRACE, "Spark is starting");
            }
        }
        throw gone("Spark did not start");
    }

    private void listen() {
        try {
            while (true) {
                RpcChannel.Message message = rpcChannel.receive();
                if (message instanceof RpcChannel.Hello hello) {
                    log.hide(hello.secrets());
                } else if (message instanceof RpcChannel.Note note) {
                    find(note.number()).ifPresent(call -> call.notes().add(log.blanked(note.text())));
                } else if (message instanceof RpcChannel.Reply reply) {
                    find(reply.number()).ifPresent(call -> call.outcome().complete(reply.outcome()));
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

    /** Waits for the answer. Both callbacks run on this thread, and stop the request if they throw. */
    <T> T call(SparkRequest<T> request, Consumer<String> notes, Runnable whileWaiting) {
        long number = numbers.incrementAndGet();
        Pending call = new Pending(new CompletableFuture<>(), new ConcurrentLinkedQueue<>());
        Runnable passNotes = () ->
                Stream.generate(call.notes()::poll).takeWhile(Objects::nonNull).forEach(notes);
        pending.put(number, call);
        try {
            send(new RpcChannel.Ask(number, request));
            @SuppressWarnings("unchecked")
            TaskResult<T> taskResult = (TaskResult<T>) CancellableWait.until(call.outcome(), () -> {
                passNotes.run();
                whileWaiting.run();
                if (ended && !call.outcome().isDone()) {
                    throw gone("Spark's driver has stopped");
                }
            });
            passNotes.run();
            if (taskResult instanceof TaskResult.Failed<T> failed) {
                ErrorCode code = failed.fault().code();
                String message = log.blanked(failed.fault().getMessage());
                throw new GalenaException(
                        code, code == ErrorCode.CLUSTER ? sentence(message) + log.pointer() : message);
            }
            return taskResult.get();
        } finally {
            if (!call.outcome().isDone() && !ended) {
                // What it was writing is cleaned up next, so it should have stopped by then.
                send(new RpcChannel.Stop(number));
                CancellableWait.briefly(call.outcome(), LONGEST_STOP);
            }
            pending.remove(number);
        }
    }

    private void send(RpcChannel.Message message) {
        try {
            rpcChannel.send(message);
        } catch (java.io.ObjectStreamException fault) {
            throw new IllegalArgumentException("A request cannot be serialized", fault);
        } catch (IOException closed) {
            ended = true;
        }
    }

    private GalenaException gone(String what) {
        CancellableWait.briefly(logged, Duration.ofSeconds(1));
        String status = process.isAlive() ? "" : ", with exit status " + process.exitValue();
        return new GalenaException(
                ErrorCode.CLUSTER, sentence(what + status) + sentence(log.complaint()) + log.pointer());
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
            rpcChannel.close();
        } catch (IOException fault) {
            LOG.log(System.Logger.Level.DEBUG, "Closed already", fault);
        }
        if (!CancellableWait.briefly(process.onExit(), LONGEST_STOP)) {
            kill();
        }
    }
}
