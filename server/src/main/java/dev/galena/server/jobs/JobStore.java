package dev.galena.server.jobs;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import dev.galena.catalog.SqliteDatabase;
import dev.galena.server.project.ServerStore;
import dev.galena.sql.Sql;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Jobs in the server's store, each as the JSON of its {@link Job}. */
final class JobStore {
    private static final int MAX_ENDED_JOBS = 1_000;
    private static final ObjectMapper JSON = JsonMapper.builder()
            .addModule(new Jdk8Module())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private final SqliteDatabase database;

    JobStore(ServerStore store) {
        database = store.database();
    }

    /** Puts a job at the back of the queue, replacing any stored job with the same id. */
    void enqueue(Job job) {
        database.write(handle -> handle.execute(
                "INSERT OR REPLACE INTO jobs (id, cube, status, job) VALUES (?, ?, ?, ?)",
                job.id(),
                Sql.fold(job.request().cube()),
                job.status().name(),
                write(job)));
    }

    void save(Job job) {
        database.write(handle -> {
            handle.execute(
                    "UPDATE jobs SET status = ?, job = ? WHERE id = ?",
                    job.status().name(),
                    write(job),
                    job.id());
            return !job.status().isOver() ? 0 : handle.execute("""
                    DELETE FROM jobs WHERE number IN (SELECT number FROM jobs WHERE status NOT IN ('PENDING', 'RUNNING')
                        ORDER BY number DESC LIMIT -1 OFFSET ?)""", MAX_ENDED_JOBS);
        });
    }

    void delete(String id) {
        database.write(handle -> handle.execute("DELETE FROM jobs WHERE id = ?", id));
    }

    Optional<Job> find(String id) {
        return select("WHERE id = ?", id).stream().findFirst();
    }

    /** In queue order. */
    List<Job> unfinished() {
        return select("WHERE status IN ('PENDING', 'RUNNING') ORDER BY number");
    }

    /** The newest first. */
    List<Job> list(JobManager.Filter filter) {
        return select(
                "WHERE cube = coalesce(?, cube) AND instr(cube, ?) > 0 AND status IN ("
                        + Sql.list(filter.statuses(), status -> Sql.text(status.name()))
                        + ") ORDER BY number DESC LIMIT ? OFFSET ?",
                filter.cube().map(Sql::fold).orElse(null),
                Sql.fold(filter.namePart()),
                filter.limit(),
                filter.offset());
    }

    private List<Job> select(String clauses, @Nullable Object... values) {
        return database
                .run(handle -> handle.select("SELECT job FROM jobs " + clauses, values)
                        .mapTo(String.class)
                        .list())
                .stream()
                .map(JobStore::read)
                .toList();
    }

    private static String write(Job job) {
        try {
            return JSON.writeValueAsString(job);
        } catch (JsonProcessingException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private static Job read(String json) {
        try {
            return JSON.readValue(json, Job.class);
        } catch (JsonProcessingException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
