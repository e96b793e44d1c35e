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
 * executors, and find an embedded metastore locked. Each request has a connection of its own, and ends with it.
 */
public final class SparkClientProxy implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(SparkClientProxy.class.getName());
    private static final Duration LONGEST_STOP = Duration.ofSeconds(20);

    private final ServerSocketChannel listener;
    private final Target target;

    /** Answers requests, as {@link SparkClient#call} does. */
    interface Target {
        Object call(SparkRequest<?> request, Consumer<String> notes, Runnable whileWaiting);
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
        CancellableWait.start("galena-spark-relay", this::accept);
    }

    /** Listens on a socket, which must lie in a folder that no other user can open. It starts no JVM until one is needed. */
    public static SparkClientProxy listen(Path socket, Supplier<Model> model) throws IOException {
        return new SparkClientProxy(socket, (request, notes, whileWaiting) -> {
            try (SparkClient sparkClient = SparkClient.open(model.get())) {
                return sparkClient.call(request, notes, whileWaiting);
            }
        });
    }

    private void accept() {
        try {
            while (true) {
                SocketChannel child = listener.accept();
                CancellableWait.start("galena-spark-relayed", () -> answer(child));
            }
        } catch (IOException closed) {
            LOG.log(System.Logger.Level.DEBUG, "The relay has closed", closed);
        }
    }

    private void answer(SocketChannel child) {
        try (child) {
            SparkRequest<?> request = (SparkRequest<?>) receive(child);
            FutureTask<Integer> hangUp = new FutureTask<>(() -> child.read(ByteBuffer.allocate(1)));
            CancellableWait.start("galena-spark-relayed-stop", hangUp);
            TaskResult<?> taskResult;
            try {
                taskResult = new TaskResult.Done<>(target.call(request, note -> sendNote(child, note), () -> {
                    if (hangUp.isDone()) {
                        throw new GalenaException(ErrorCode.CANCELLED, "Cancelled.");
                    }
                }));
            } catch (GalenaException fault) {
                taskResult = new TaskResult.Failed<>(new GalenaException(fault.code(), fault.getMessage()));
            }
            send(child, taskResult);
        } catch (IOException gone) {
            LOG.log(System.Logger.Level.DEBUG, "The child has gone", gone);
        }
    }

    private static void sendNote(SocketChannel child, String note) {
        try {
            send(child, note);
        } catch (IOException gone) {
            throw new GalenaException(ErrorCode.CANCELLED, "Cancelled.", gone);
        }
    }

    /** The child's end. Both callbacks run on this thread, and stop the request if they throw. */
    static <T> T call(Path socket, SparkRequest<T> request, Consumer<String> notes, Runnable whileWaiting) {
        try (SocketChannel parent = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            send(parent, request);
            Queue<String> received = new ConcurrentLinkedQueue<>();
            Runnable passNotes = () ->
                    Stream.generate(received::poll).takeWhile(Objects::nonNull).forEach(notes);
            FutureTask<Object> reply = new FutureTask<>(() -> {
                Object message = receive(parent);
                while (message instanceof String note) {
                    received.add(note);
                    message = receive(parent);
                }
                return message;
            });
            CancellableWait.start("galena-spark-reply", reply);
            try {
                @SuppressWarnings("unchecked")
                TaskResult<T> taskResult = (TaskResult<T>) CancellableWait.until(reply, () -> {
                    passNotes.run();
                    whileWaiting.run();
                });
                passNotes.run();
                return taskResult.get();
            } finally {
                if (!reply.isDone()) {
                    // What it was writing is cleaned up next, so it should have stopped by then.
                    parent.shutdownOutput();
                    CancellableWait.briefly(reply, LONGEST_STOP);
                }
            }
        } catch (IOException fault) {
            throw new GalenaException(ErrorCode.CLUSTER, "Cannot reach the server's Spark JVM: " + fault, fault);
        }
    }

    /** Not through a stream, which would wait for the thread that is reading. */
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
