package dev.galena.snapshot;

import dev.galena.cluster.ExecutorTask;
import dev.galena.cluster.TaskResult;
import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.InputFile;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.SketchFunctions;
import dev.galena.model.Cube;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A batch of queries that read many rows and return few. It runs where the cube is built: in this process or on Spark.
 *
 * @param tables the query for each temporary table to fill first. They cannot read each other.
 */
public record QueryBatchTask(Map<String, SqlWithFiles> tables, List<SqlWithFiles> queries)
        implements ExecutorTask<QueryBatchTask.Answers> {
    /** The rows of each query, as text. */
    public record Answers(Map<String, TaskResult<List<List<@Nullable String>>>> byQuery) implements Serializable {
        /** A query's rows. Throws its error if it failed. */
        public List<List<@Nullable String>> of(SqlWithFiles query) {
            return Objects.requireNonNull(byQuery.get(query.text())).get();
        }
    }

    public static QueryBatchTask over(String table, SqlWithFiles select, List<SqlWithFiles> queries) {
        return new QueryBatchTask(Map.of(table, select), queries);
    }

    /** Runs tasks one by one in this process, or side by side on Spark. */
    public static List<TaskResult<Answers>> run(
            Workspace workspace, Cube cube, List<QueryBatchTask> tasks, Cancellation cancellation) {
        return workspace
                .sparkFor(cube)
                .map(spark -> spark.runTasks(tasks))
                .orElseGet(() -> tasks.stream()
                        .map(task -> TaskResult.of(() -> task.runQueries(workspace.engine(), cancellation)))
                        .toList());
    }

    @Override
    public Stream<InputFile> inputs() {
        return Stream.concat(tables.values().stream(), queries.stream()).flatMap(sql -> sql.files().stream());
    }

    @Override
    public Answers run(Environment environment) {
        SketchFunctions.register(environment.engine());
        return runQueries(environment.engine(), environment.cancellation());
    }

    private Answers runQueries(Engine engine, Cancellation cancellation) {
        try (Session session = engine.session(cancellation)) {
            tables.forEach((table, select) -> session.materialize(table, session.declare(select)));
            Map<String, TaskResult<List<List<@Nullable String>>>> answers = new HashMap<>();
            queries.forEach(
                    query -> answers.put(query.text(), TaskResult.of(() -> session.texts(session.declare(query)))));
            return new Answers(answers);
        }
    }
}
