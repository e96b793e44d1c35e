package dev.galena.server.worker;

import dev.galena.cluster.SparkClient;
import dev.galena.engine.Cancellation;
import dev.galena.server.format.ErrorTranslator;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * The worker process. It answers calls on a socket in a folder that only its user can open. The server writes the ids
 * of cancelled calls to its standard input. That stream closes when the server exits or dies, and the worker then exits
 * too.
 */
public final class WorkerMain {
    static final String SOCKET = "calls";
    static final String SPARK_SOCKET = "spark";
    static final String READY = "Ready for calls.";

    private static final int BACKLOG = 256;
    private static final Duration SERVER_SHUTDOWN = Duration.ofSeconds(10);

    private final Path folder;
    private final SpillLimit spill;
    private final boolean preloads;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<Long, Cancellation> running = new ConcurrentHashMap<>();
    private final Set<Path> spills = ConcurrentHashMap.newKeySet();
    private Optional<WorkerProject> project = Optional.empty();

    private WorkerMain(Path folder, long spillBytes, boolean preloads) {
        this.preloads = preloads;
        this.folder = folder;
        spill = new SpillLimit(spillBytes);
    }

    /** Takes the private folder, the most bytes that queries may spill, and whether to load cuboids in advance. */
    public static void main(String[] arguments) throws IOException {
        new WorkerMain(Path.of(arguments[0]), Long.parseLong(arguments[1]), Boolean.parseBoolean(arguments[2])).run();
    }

    private void run() throws IOException {
        SparkClient.useProxy(folder.resolve(SPARK_SOCKET));
        ResidentMemory.raiseOomScore();
        // Delays the exit on a signal. Ctrl-C and service managers signal both processes, and the server still needs
        // the worker to finish running requests.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> LockSupport.parkNanos(SERVER_SHUTDOWN.toNanos())));
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(folder.resolve(SOCKET)), BACKLOG);
        threads.execute(() -> accept(listener));
        System.out.println(READY);
        try {
            DataInputStream cancelled = new DataInputStream(System.in);
            while (true) {
                Optional.ofNullable(running.get(cancelled.readLong())).ifPresent(call -> threads.execute(call::cancel));
            }
        } catch (IOException serverHasGone) {
            spills.forEach(LocalFiles::deleteTree);
            LocalFiles.deleteTree(folder);
        } finally {
            // Nothing is closed, since that would wait for statements that may never end.
            Runtime.getRuntime().halt(0);
        }
    }

    private void accept(ServerSocketChannel listener) {
        try {
            while (true) {
                WorkerConnection connection = new WorkerConnection(listener.accept());
                threads.execute(() -> serve(connection));
            }
        } catch (IOException fault) {
            halt("Cannot accept the server's connection: " + fault);
        }
    }

    private void serve(WorkerConnection connection) {
        try (connection) {
            connection.next();
            ModelText model = connection.read(ModelText.class);
            while (true) {
                if (connection.next() == WorkerConnection.Kind.MODEL) {
                    model = connection.read(ModelText.class);
                } else {
                    answer(connection, model);
                }
            }
        } catch (IOException | ClassNotFoundException ended) {
            // The server closes a connection when it no longer wants the reply. It reports any other loss itself.
        }
    }

    private void answer(WorkerConnection connection, ModelText model) throws IOException, ClassNotFoundException {
        WorkerConnection.Header header = connection.read(WorkerConnection.Header.class);
        connection.next();
        WorkerCall<?> call = connection.read(Class.forName(header.type()).asSubclass(WorkerCall.class));
        Cancellation cancellation = new Cancellation();
        running.put(header.id(), cancellation);
        try {
            WorkerProject open = retain(model);
            try {
                open.refreshTo(header.catalogVersion());
                WorkerContext context = new WorkerContext(open, cancellation, connection);
                Object result = open.workspace()
                        .runJob(cancellation, note -> {}, () -> cancellation.runAsCurrent(() -> call.run(context)));
                context.sendPage();
                connection.send(WorkerConnection.Kind.RESULT, result);
            } finally {
                open.release();
            }
        } catch (RuntimeException | Error thrown) {
            connection.send(WorkerConnection.Kind.FAILURE, WorkerFailure.of(translate(thrown)));
        } finally {
            running.remove(header.id());
        }
        connection.flush();
    }

    /** The project under this model, or under a later one. */
    private synchronized WorkerProject retain(ModelText model) {
        Optional<WorkerProject> old = project;
        if (old.isEmpty() || old.get().number() < model.number()) {
            project = Optional.of(new WorkerProject(model, spill));
            spills.add(project.get().workspace().warehouse().spill());
            if (preloads) {
                project.get().queries().startLoading();
            }
            old.ifPresent(replaced -> threads.execute(replaced::release));
        }
        WorkerProject current = project.orElseThrow();
        current.retain();
        return current;
    }

    private GalenaException translate(Throwable thrown) {
        GalenaException fault = spill.translate(ErrorTranslator.translate(thrown), RowBuffer.SPILL_ADVICE);
        if (DuckDbMessages.databaseIsInvalidated(fault)) {
            halt("DuckDB has had a fatal error, and refuses all statements.");
        }
        if (fault.code() == ErrorCode.INTERNAL) {
            // The server copies this to its log.
            fault.printStackTrace(System.err);
        }
        return fault;
    }

    /** Exits at once. The server then starts another worker, and runs the calls again. */
    private static void halt(String why) {
        System.err.println(why);
        Runtime.getRuntime().halt(1);
    }
}
