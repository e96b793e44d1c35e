package dev.galena.segment;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.CuboidFile;
import dev.galena.catalog.Layer;
import dev.galena.catalog.StoredFile;
import dev.galena.cluster.TaskResult;
import dev.galena.cuboid.Cuboid;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.GlobalDictionary;
import dev.galena.measure.StoredColumn;
import dev.galena.measure.StoredParquet;
import dev.galena.model.Cube;
import dev.galena.model.time.PeriodSet;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.snapshot.DuplicateKeyCheck;
import dev.galena.snapshot.JoinedRowSource;
import dev.galena.snapshot.PeriodFailureException;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.snapshot.StalenessChecker;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.TableSplit;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Aggregates some periods of the source into one layer. */
public final class SourceAggregator {
    private final BuildContext buildContext;
    private final CuboidLayout layout;
    private final Cube cube;
    private final PeriodSet periods;
    private final List<List<StoredColumn>> cuboids;
    private final boolean packed;

    /** A new layer, and the record of each period in it. */
    public record Result(Layer layer, Map<Integer, BuiltPeriod> periods) {}

    /**
     * Plans one scan.
     *
     * @param lasting whether the layer will be kept as it is. If not, it gets only the cuboids that are costly to
     *     derive.
     */
    SourceAggregator(BuildContext buildContext, PeriodSet periods, boolean lasting) {
        this.buildContext = buildContext;
        this.periods = periods;
        layout = buildContext.layout();
        cube = layout.cube();
        cuboids = lasting
                ? buildContext.layerCuboids().periodCuboids(layout.columns())
                : buildContext.layerCuboids().stagingCuboids();
        packed = lasting && periods.size() > 1;
    }

    public PeriodSet periods() {
        return periods;
    }

    public List<List<StoredColumn>> cuboids() {
        return cuboids;
    }

    public boolean packed() {
        return packed;
    }

    /** Aggregates all the periods in one task, which also adds new values to the dictionaries. */
    Result run(DictionaryWriter dictionaryWriter) {
        buildContext.report(Progress.Phase.READING, cube.timeline().format(periods));
        BuildSplit whole = new BuildSplit(buildContext, periods, TableSplit.ALL);
        whole.dictionaries().forEach(dictionary -> dictionaryWriter.reserve(dictionary, whole.maxRows()));
        List<BuildTask.Copy> entries = whole.dictionaries().stream()
                .map(dictionary -> DictionaryWriter.entriesFile(
                        DictionaryShard.WHOLE,
                        SqlWithFiles.of("SELECT value, number FROM " + AggregationSql.newEntriesTable(dictionary))))
                .toList();
        BuildTask task = whole.task(
                dictionaryWriter,
                dictionary -> GlobalDictionary.entriesQuery(dictionaryWriter.paths(dictionary, DictionaryShard.WHOLE)),
                entries,
                cuboids,
                packed);
        BuildTask.Output output =
                verify(List.of(whole), buildContext.run(List.of(task))).get(0);
        Iterator<StoredFile> files =
                output.copies().listIterator(output.copies().size() - entries.size());
        whole.dictionaries().forEach(dictionary -> dictionaryWriter.append(dictionary, List.of(files.next())));
        return resultOf(whole.partOf(output).layer());
    }

    /**
     * Returns the outputs of the splits' tasks, after checking that they agree with the listing of the source. Throws a
     * {@link PeriodFailureException} for a fault in the data.
     */
    public List<BuildTask.Output> verify(List<BuildSplit> splits, List<TaskResult<BuildTask.Output>> results) {
        try {
            List<BuildTask.Output> outputs = IntStream.range(0, splits.size())
                    .mapToObj(i -> outputOf(splits.get(i).source(), results.get(i)))
                    .toList();
            List<Long> seen = outputs.stream()
                    .flatMap(output -> BuildSplit.joinedRowCount(output).stream())
                    .toList();
            long expected = periods.periods().stream()
                    .mapToLong(period -> fingerprint(period).rows())
                    .sum();
            if (!seen.isEmpty()
                    && (seen.stream().mapToLong(Long::longValue).sum() != expected
                            || outputs.stream()
                                    .anyMatch(output -> output.cuboids().isEmpty()))) {
                throw DuplicateKeyCheck.explainRowCount(
                        buildContext.workspace(),
                        cube,
                        splits.stream().map(BuildSplit::source).toList(),
                        periods,
                        buildContext.cancellation());
            }
            return outputs;
        } catch (GalenaException fault) {
            throw fault.code() == ErrorCode.SOURCE_CHANGING ? new PeriodFailureException(periods, fault) : fault;
        }
    }

    private BuildTask.Output outputOf(JoinedRowSource source, TaskResult<BuildTask.Output> taskResult) {
        try {
            BuildTask.Output output = taskResult.get();
            SourceReadRetry.requireUnchanged(source.files());
            return output;
        } catch (GalenaException fault) {
            GalenaException explained = SourceReadRetry.explain(fault, source.files());
            if (explained.code() != ErrorCode.INVALID_VALUE && explained.code() != ErrorCode.SOURCE_UNREADABLE) {
                throw explained;
            }
            String files = StalenessChecker.describeFiles(buildContext.status().slices(periods).stream());
            throw new PeriodFailureException(
                    periods,
                    new GalenaException(
                            explained.code(),
                            "Cannot build " + cube.timeline().format(periods) + " of " + cube.name() + " from " + files
                                    + ": " + explained.withoutExcerpt().getMessage(),
                            explained));
        }
    }

    public Result resultOf(Layer layer) {
        Map<Integer, Map<String, String>> totals = totals(layer);
        Map<Integer, BuiltPeriod> records = new HashMap<>();
        for (int period : periods.periods()) {
            Map<String, BuiltPeriod.JoinInput> joins = new TreeMap<>();
            cube.storedJoins()
                    .forEach(join -> joins.put(join.id(), buildContext.status().joinInput(join, period)));
            records.put(
                    period,
                    new BuiltPeriod(
                            layer.cuboids().get(0).file().folder(),
                            fingerprint(period),
                            joins,
                            totals.getOrDefault(period, Map.of())));
        }
        return new Result(layer, records);
    }

    private Map<Integer, Map<String, String>> totals(Layer layer) {
        List<String> values = new ArrayList<>(List.of(StoredColumn.PERIOD.name()));
        for (Cube.NamedMeasure measure : cube.measures()) {
            SqlType type = buildContext.dialect().typeOf(measure.call(), cube.star()::typeOf);
            values.add(Sql.cast(
                    Sql.cast(
                            Objects.requireNonNull(layout.formulas().get(measure.name()))
                                    .overCuboid(),
                            type),
                    SqlType.VARCHAR));
        }
        List<StoredColumn> columns = Cuboid.apex().columns(layout, true);
        CuboidFile apex = layer.smallestWith(
                        columns.stream().map(StoredColumn::name).toList())
                .orElseThrow();
        SqlWithFiles sql = StoredParquet.read(List.of(buildContext.path(apex.file())))
                .map(from -> "SELECT " + String.join(", ", values) + " FROM (SELECT "
                        + Sql.list(columns, column -> column.fromFile() + " AS " + column.name()) + " FROM "
                        + from + ") GROUP BY 1");
        try (Session session = buildContext.session()) {
            return session.list(session.declare(sql), this::readTotals).stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        }
    }

    private Map.Entry<Integer, Map<String, String>> readTotals(ResultSet row) throws SQLException {
        Map<String, String> totals = new LinkedHashMap<>();
        for (int i = 0; i < cube.measures().size(); i++) {
            String total = row.getString(i + 2);
            if (total != null) {
                totals.put(cube.measures().get(i).name(), total);
            }
        }
        return Map.entry(row.getInt(1), totals);
    }

    private PeriodFingerprint fingerprint(int period) {
        return buildContext.status().period(period).source().orElseThrow();
    }
}
