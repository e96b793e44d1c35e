package dev.galena.server.worker;

import dev.galena.engine.Cancellation;
import dev.galena.model.Model;
import dev.galena.query.execute.QueryExecutor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a call can use in the worker. For the call's thread. */
public final class WorkerContext {
    private static final int PAGE_BYTES = 64 << 10;

    private final WorkerProject project;
    private final Cancellation cancellation;
    private final WorkerConnection connection;
    private final ByteArrayBuffer page = new ByteArrayBuffer();

    WorkerContext(WorkerProject project, Cancellation cancellation, WorkerConnection connection) {
        this.project = project;
        this.cancellation = cancellation;
        this.connection = connection;
    }

    public Model model() {
        return project.workspace().model();
    }

    public QueryExecutor queries() {
        return project.queries();
    }

    public Cancellation cancellation() {
        return cancellation;
    }

    /**
     * Returns the instance of a class that all calls share. It is made on first use, and closed when the model changes.
     */
    public <T extends AutoCloseable> T shared(Class<T> type, Supplier<T> maker) {
        return project.shared(type, maker);
    }

    /** Adds rows to the reply. */
    public void send(List<List<@Nullable Object>> rows) {
        try {
            for (List<@Nullable Object> row : rows) {
                ValueCodec.writeList(page, row);
                if (page.size() >= PAGE_BYTES) {
                    cancellation.check();
                    sendPage();
                }
            }
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    void sendPage() throws IOException {
        if (page.size() > 0) {
            connection.sendBytes(WorkerConnection.Kind.ROWS, page.take());
        }
    }
}
