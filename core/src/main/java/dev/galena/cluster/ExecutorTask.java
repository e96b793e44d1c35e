package dev.galena.cluster;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.storage.RemoteFileSystem;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Work with DuckDB that an executor can do. It may run several times, even at once, so it changes nothing that exists. */
public interface ExecutorTask<T> extends Serializable {
    /** All its SQL, which tells what files it may read. */
    Stream<String> statements();

    T run(Site site);

    /**
     * Where a job runs.
     *
     * @param engine the job's own, which fetches remote files when a statement names them
     * @param folder an empty one, deleted afterwards
     */
    record Site(Engine engine, Cancellation cancellation, RemoteFileSystem storage, Path folder, int threads) {
        public Session session() {
            return engine.session(cancellation);
        }
    }
}
