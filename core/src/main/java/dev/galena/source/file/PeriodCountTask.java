package dev.galena.source.file;

import dev.galena.cluster.ExecutorTask;
import dev.galena.cluster.TaskResult;
import dev.galena.engine.Session;
import dev.galena.model.time.TimeSpec;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.SourceContext;
import dev.galena.source.SourceFile;
import dev.galena.storage.RemoteVersions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts files' rows by period. Remote files are read by executors, where the model has any. */
public record PeriodCountTask(String query) implements ExecutorTask<List<List<@Nullable String>>> {
    /**
     * The groups of each file, by its place in the list.
     *
     * @param rows gives a query over some of the files that has their places among those in {@link FileScanSql#FILE}
     * @param others more files that the queries read
     */
    public static Map<Integer, List<PeriodStatistics.Group>> count(
            SourceContext context,
            TimeSpec time,
            List<DataFile> files,
            List<DataFile> others,
            Function<List<DataFile>, String> rows,
            String hash) {
        if (!context.model().buildsOnSpark()
                || !RemoteVersions.isRemote(files.get(0).source().version())) {
            return PeriodStatistics.count(context.engine(), time, rows.apply(files), hash);
        }
        List<PeriodCountTask> jobs = files.stream()
                .map(file -> new PeriodCountTask(
                        PeriodStatistics.query(context.engine().dialect(), time, rows.apply(List.of(file)), hash)))
                .toList();
        Map<Path, String> paths = SourceFile.versions(
                Stream.concat(files.stream(), others.stream()).map(DataFile::source));
        List<TaskResult<List<List<@Nullable String>>>> outcomes =
                context.remote().orElseThrow().within(remoteJobContext -> remoteJobContext.run(jobs, paths));
        Map<Integer, List<PeriodStatistics.Group>> groups = new HashMap<>();
        IntStream.range(0, files.size())
                .forEach(place -> PeriodStatistics.groups(outcomes.get(place).get())
                        .values()
                        .forEach(own -> groups.put(place, own)));
        return groups;
    }

    @Override
    public Stream<String> statements() {
        return Stream.of(query);
    }

    @Override
    public List<List<@Nullable String>> run(Site site) {
        try (Session session = site.session()) {
            return session.texts(query);
        }
    }
}
