package dev.galena.cluster;

import dev.galena.model.Model;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Lets a child process use this one's Spark JVM. A second JVM would take seconds to start, compete for the cluster's
 * executors, and find an embedded metastore locked. Each request has its own connection, and is cancelled when that
 * closes.
 */
public final class SparkClientProxy implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(SparkClientProxy.class.getName());
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

    private final ServerSocketChannel listener;
    private final Target target;

    /** Answers requests, as {@link SparkClient#call} does. */
    interface Target {
        Object call(SparkRequest<?> request, Consumer<String> progress, Runnable whileWaiting);
    }

    SparkClientProxy(Path socket, Target target) throws IOException {
        this.target = target;
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            listener.bind(UnixDomainSocketAddress.of(socket));
        } catch (IOException fault) {
            listener.close();
            throw fault;
        }
        CancellableWait.startDaemon("galena-spark-proxy", this::accept);
    }

    /**
     * Listens on a socket, which must lie in a folder that no other user can open. It starts no JVM until one is
     * needed.
     */
    public static SparkClientProxy listen(Path socket, Supplier<Model> model) throws IOException {
        return new SparkClientProxy(socket, (request, progress, whileWaiting) -> {
            try (SparkClient client = SparkClient.open(model.get())) {
                return client.call(request, progress, whileWaiting);
            }
        });
    }

    private void accept() {
        try {
            while (true) {
                SocketChannel child = listener.accept();
                CancellableWait.startDaemon("galena-spark-proxied", () -> answer(child));
            }
        } catch (IOException closed) {
            LOG.log(System.Logger.Level.DEBUG, "The proxy has closed", closed);
        }
    }

    private void answer(SocketChannel child) {
        try (child) {
            SparkRequest<?> request = (SparkRequest<?>) receive(child);
            FutureTask<Integer> disconnect = new FutureTask<>(() -> child.read(ByteBuffer.allocate(1)));
            CancellableWait.startDaemon("galena-spark-proxied-stop", disconnect);
            TaskResult<?> result;
            try {
                result = new TaskResult.Done<>(target.call(request, status -> sendStatus(child, status), () -> {
                    if (disconnect.isDone()) {
                        throw new GalenaException(ErrorCode.CANCELLED, "Cancelled.");
                    }
                }));
            } catch (GalenaException fault) {
                result = new TaskResult.Failed<>(new GalenaException(fault.code(), fault.getMessage()));
            }
            send(child, result);
        } catch (IOException gone) {
            LOG.log(System.Logger.Level.DEBUG, "The child has gone", gone);
        }
    }

    private static void sendStatus(SocketChannel child, String status) {
        try {
            send(child, status);
        } catch (IOException gone) {
            throw new GalenaException(ErrorCode.CANCELLED, "Cancelled.", gone);
        }
    }

    /**
     * Sends a request from the child process. Both callbacks run on this thread, and cancel the request if they throw.
     */
    static <T> T call(Path socket, SparkRequest<T> request, Consumer<String> progress, Runnable whileWaiting) {
        try (SocketChannel parent = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            send(parent, request);
            Queue<String> received = new ConcurrentLinkedQueue<>();
            Runnable passProgress = () ->
                    Stream.generate(received::poll).takeWhile(Objects::nonNull).forEach(progress);
            FutureTask<Object> reply = new FutureTask<>(() -> {
                Object message = receive(parent);
                while (message instanceof String status) {
                    received.add(status);
                    message = receive(parent);
                }
                return message;
            });
            CancellableWait.startDaemon("galena-spark-reply", reply);
            try {
                @SuppressWarnings("unchecked")
                TaskResult<T> result = (TaskResult<T>) CancellableWait.until(reply, () -> {
                    passProgress.run();
                    whileWaiting.run();
                });
                passProgress.run();
                return result.get();
            } finally {
                if (!reply.isDone()) {
                    // The caller deletes the request's files next, so wait until it has stopped writing them.
                    parent.shutdownOutput();
                    CancellableWait.atMost(reply, STOP_TIMEOUT);
                }
            }
        } catch (IOException fault) {
            throw new GalenaException(ErrorCode.CLUSTER, "Cannot reach the server's Spark JVM: " + fault, fault);
        }
    }

    /** Writes to the channel itself, since a stream over it would block while another thread reads. */
    private static void send(SocketChannel channel, Object message) throws IOException {
        ByteBuffer frame = ByteBuffer.wrap(MessageCodec.encode(message));
        while (frame.hasRemaining()) {
            channel.write(frame);
        }
    }

    private static Object receive(SocketChannel channel) throws IOException {
        return MessageCodec.read(new DataInputStream(Channels.newInputStream(channel)));
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException fault) {
            LOG.log(System.Logger.Level.DEBUG, "Closed already", fault);
        }
    }
}
