package dev.galena.cluster;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.InputFile;
import dev.galena.engine.Session;
import dev.galena.storage.RemoteFileSystem;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Work with DuckDB that an executor can do. It may run several times, even at once, so it changes nothing that exists. */
public interface ExecutorTask<T> extends Serializable {
    /** The files that it may read. An executor fetches each when a statement first declares it. */
    Stream<InputFile> inputs();

    T run(Site site);

    /**
     * Where a job runs.
     *
     * @param engine the job's own, which fetches remote files when a statement declares them
     * @param folder an empty one, deleted afterwards
     */
    record Site(Engine engine, Cancellation cancellation, RemoteFileSystem storage, Path folder, int threads) {
        public Session session() {
            return engine.session(cancellation);
        }
    }
}
