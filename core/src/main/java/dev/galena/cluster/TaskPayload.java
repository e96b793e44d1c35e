package dev.galena.cluster;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.FileResolver;
import dev.galena.engine.Session;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileSystem;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A job with all that an executor needs for it.
 *
 * @param inputs the file that stands for each path in the job's SQL, as the coordinator would read it
 * @param shared a folder of the coordinator that the executor must see too; empty if none
 */
public record TaskPayload<T>(
        ExecutorTask<T> job, Map<String, RemoteFile> inputs, ZoneId zone, long memory, String shared)
        implements Serializable {
    /** Runs the job, with an empty folder to work in. */
    public TaskResult<T> open(RemoteFileSystem storage, Path folder, int threads, Cancellation cancellation) {
        if (!shared.isEmpty() && !Files.isDirectory(Path.of(shared))) {
            throw new GalenaException(
                    ErrorCode.CLUSTER,
                    "An executor cannot see the warehouse. Set `remote: {segments: hdfs://...}` in galena.yaml, or mount the project at the same path on every machine.");
        }
        Inputs files = new Inputs(storage, folder.resolve("in"), inputs);
        try (Engine engine = new Engine(zone, memory, folder.resolve("spill"), stop -> files)) {
            try (Session session = engine.session()) {
                session.execute("SET threads = " + threads);
            }
            return TaskResult.of(() ->
                    job.run(new ExecutorTask.Site(engine, cancellation, storage, folder.resolve("out"), threads)));
        }
    }

    /** Each copy keeps its whole path below the folder, since {@code key=value} folders in it may be read. */
    private static final class Inputs implements FileResolver.Loan {
        private final RemoteFileSystem storage;
        private final Path folder;
        private final Map<String, RemoteFile> missing;
        private final Map<String, String> paths = new HashMap<>();

        Inputs(RemoteFileSystem storage, Path folder, Map<String, RemoteFile> inputs) {
            this.storage = storage;
            this.folder = folder;
            missing = new HashMap<>(inputs);
            inputs.keySet().forEach(path -> paths.put(Sql.file(Path.of(path)), path));
        }

        @Override
        public synchronized String provide(String sql) {
            Map<String, RemoteFile> due = new HashMap<>();
            List<String> named = new ArrayList<>();
            String local = FileLiterals.replace(
                    sql,
                    literal -> Optional.ofNullable(paths.get(literal)).map(path -> {
                        Path copy = Path.of(folder.toString(), path);
                        named.add(path);
                        Optional.ofNullable(missing.get(path)).ifPresent(file -> due.put(copy.toString(), file));
                        return Sql.file(copy);
                    }));
            storage.download(due);
            named.forEach(missing::remove);
            return local;
        }
    }
}
