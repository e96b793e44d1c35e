package dev.galena.cluster;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.InputFile;
import dev.galena.engine.Session;
import dev.galena.storage.RemoteFileSystem;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * DuckDB work that runs on a Spark executor. Spark may run it several times, even at once, so it must not change any
 * existing file.
 */
public interface ExecutorTask<T> extends Serializable {
    /** The files that it may read. An executor downloads each when a statement first declares it. */
    Stream<InputFile> inputs();

    T run(Environment environment);

    /**
     * What the executor provides to one attempt at a task.
     *
     * @param engine this attempt's own, which downloads remote files when a statement declares them
     * @param folder an empty folder, which is deleted afterwards
     */
    record Environment(
            Engine engine, Cancellation cancellation, RemoteFileSystem fileSystem, Path folder, int threads) {
        public Session session() {
            return engine.session(cancellation);
        }
    }
}
