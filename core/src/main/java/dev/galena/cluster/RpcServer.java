package dev.galena.cluster;

import dev.galena.engine.Cancellation;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The Spark JVM's end of the connection. It answers each request on a thread of its own. */
public final class RpcServer {
    private static final System.Logger LOG = System.getLogger(RpcServer.class.getName());

    private final RpcChannel rpcChannel;
    private final Function<Call, ClusterBackend> backends;
    private final Map<Long, Runnable> stops = new ConcurrentHashMap<>();

    /** One request while it is answered. Cancelling it also interrupts its thread. */
    public record Call(long number, Cancellation cancellation, Consumer<String> notes) {}

    private RpcServer(RpcChannel rpcChannel, Function<Call, ClusterBackend> backends) {
        this.rpcChannel = rpcChannel;
        this.backends = backends;
    }

    /** Connects to the process that started this one, and returns when that closes the connection or dies. */
    public static void serve(List<String> secrets, Function<Call, ClusterBackend> backends) throws IOException {
        serve(
                Objects.requireNonNull(System.getenv(RpcChannel.ADDRESS), "Only Galena starts this program"),
                secrets,
                backends);
    }

    static void serve(String address, List<String> secrets, Function<Call, ClusterBackend> backends)
            throws IOException {
        String[] parts = address.split(" ", 3);
        Socket socket = new Socket(RpcChannel.loopback(), Integer.parseInt(parts[0]));
        try (RpcChannel rpcChannel = new RpcChannel(socket)) {
            RpcChannel.say(socket, parts[1]);
            // If Galena died while this JVM started, any user may have taken its port.
            if (!RpcChannel.hears(socket, parts[2])) {
                throw new IOException("What listens on port " + parts[0] + " is not the Galena that started this JVM");
            }
            rpcChannel.send(new RpcChannel.Hello(secrets));
            new RpcServer(rpcChannel, backends).listen();
        } catch (java.io.EOFException | java.net.SocketException closed) {
            LOG.log(System.Logger.Level.DEBUG, "Galena has gone", closed);
        }
    }

    private void listen() throws IOException {
        while (true) {
            RpcChannel.Message message = rpcChannel.receive();
            if (message instanceof RpcChannel.Ask ask) {
                start(ask);
            } else if (message instanceof RpcChannel.Stop stop) {
                stops.getOrDefault(stop.number(), () -> {}).run();
            }
        }
    }

    private void start(RpcChannel.Ask ask) {
        long number = ask.number();
        Call call = new Call(number, new Cancellation(), text -> send(new RpcChannel.Note(number, text)));
        Thread thread = new Thread(
                () -> {
                    TaskResult<?> taskResult = answer(ask.request(), call);
                    stops.remove(number);
                    if (!send(new RpcChannel.Reply(number, taskResult))) {
                        send(new RpcChannel.Reply(
                                number,
                                new TaskResult.Failed<>(new GalenaException(
                                        ErrorCode.INTERNAL, "The Spark JVM could not send its answer."))));
                    }
                },
                "galena-request-" + number);
        stops.put(number, () -> {
            call.cancellation().cancel();
            thread.interrupt();
        });
        thread.setDaemon(true);
        thread.start();
    }

    private TaskResult<?> answer(SparkRequest<?> request, Call call) {
        try {
            return new TaskResult.Done<>(request.execute(backends.apply(call)));
        } catch (Throwable fault) {
            // Scala throws checked exceptions undeclared, and Galena has none of their classes.
            Optional<GalenaException> own = causes(fault)
                    .filter(GalenaException.class::isInstance)
                    .map(GalenaException.class::cast)
                    .findFirst();
            if (!call.cancellation().isCancelled()
                    && own.filter(known -> known.code() != ErrorCode.CLUSTER).isEmpty()) {
                LOG.log(System.Logger.Level.WARNING, "A request failed", fault);
            }
            return new TaskResult.Failed<>(own.map(known -> new GalenaException(known.code(), known.getMessage()))
                    .orElseGet(() -> new GalenaException(ErrorCode.CLUSTER, "Spark failed: " + describe(fault))));
        }
    }

    private static Stream<Throwable> causes(Throwable fault) {
        return Stream.iterate(fault, Objects::nonNull, Throwable::getCause).limit(20);
    }

    /** The first lines of a fault and of its root cause. */
    public static String describe(Throwable fault) {
        String outer = firstLine(fault);
        String root = firstLine(causes(fault).reduce(fault, (first, second) -> second));
        return outer.contains(root) ? outer : outer + " (" + root + ")";
    }

    private static String firstLine(Throwable fault) {
        return Objects.requireNonNullElse(fault.getMessage(), "")
                .strip()
                .lines()
                .findFirst()
                .orElse(fault.getClass().getSimpleName());
    }

    private boolean send(RpcChannel.Message message) {
        try {
            rpcChannel.send(message);
            return true;
        } catch (IOException fault) {
            LOG.log(System.Logger.Level.WARNING, "Nothing sent", fault);
            return false;
        }
    }
}
