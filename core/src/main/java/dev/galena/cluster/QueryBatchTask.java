package dev.galena.cluster;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.measure.SketchFunctions;
import dev.galena.model.Cube;
import dev.galena.segment.BuildTask;
import dev.galena.snapshot.JoinedRowSource;
import dev.galena.snapshot.Workspace;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Queries with short answers over many rows, which run where a cube is built.
 *
 * @param tables temporary ones to fill first
 */
public record QueryBatchTask(List<BuildTask.Step> tables, List<String> queries)
        implements ExecutorTask<QueryBatchTask.Answers> {
    /** The rows of each query, as text. */
    public record Answers(Map<String, TaskResult<List<List<@Nullable String>>>> byQuery) implements Serializable {
        /** Throws the query's fault, if it had one. */
        public List<List<@Nullable String>> of(String query) {
            return Objects.requireNonNull(byQuery.get(query)).get();
        }
    }

    public static QueryBatchTask over(String table, String select, List<String> queries) {
        return new QueryBatchTask(List.of(new BuildTask.Step(table, select)), queries);
    }

    /** Runs scripts one by one in this process, or side by side on Spark. They may read the source files that are given. */
    public static List<TaskResult<Answers>> run(
            Workspace workspace,
            Cube cube,
            List<QueryBatchTask> scripts,
            List<JoinedRowSource> sources,
            Cancellation cancellation) {
        return workspace
                .sparkFor(cube)
                .map(spark -> spark.within(
                        remoteJobContext -> remoteJobContext.run(scripts, JoinedRowSource.versions(sources))))
                .orElseGet(() -> scripts.stream()
                        .map(queryBatchTask ->
                                TaskResult.of(() -> queryBatchTask.answer(workspace.engine(), cancellation)))
                        .toList());
    }

    @Override
    public Stream<String> statements() {
        return Stream.concat(tables.stream().map(BuildTask.Step::select), queries.stream());
    }

    @Override
    public Answers run(Site site) {
        SketchFunctions.register(site.engine());
        return answer(site.engine(), site.cancellation());
    }

    private Answers answer(Engine engine, Cancellation cancellation) {
        try (Session session = engine.session(cancellation)) {
            tables.forEach(table -> session.materialize(table.table(), table.select()));
            Map<String, TaskResult<List<List<@Nullable String>>>> answers = new HashMap<>();
            queries.forEach(query -> answers.put(query, TaskResult.of(() -> session.texts(query))));
            return new Answers(answers);
        }
    }
}
