package dev.galena.source;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.model.time.Timeline;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Table} made of a connector's rows. It adds the computed columns and change detection, and caches its
 * results.
 */
public final class ListedTable implements Table {
    private final String name;
    private final TableRows rows;
    private final TableSchema schema;
    private final String computedSql;
    private final String version;
    private final ChangeDetector changeDetector;
    private final Map<TimeSpec, NavigableMap<Integer, PeriodFingerprint>> periods = new ConcurrentHashMap<>();
    private volatile @Nullable SqlWithFiles scan;

    ListedTable(SourceContext context, TableDefinition definition, TableRows rows) {
        this.rows = rows;
        name = definition.name();
        schema = ComputedColumns.addTo(rows.columns(), definition, context);
        computedSql = schema.columns().stream()
                .flatMap(column -> column
                        .computed()
                        .map(expression -> ", "
                                + Sql.cast(context.engine().dialect().print(expression), column.type()) + " AS "
                                + Sql.name(column.name()))
                        .stream())
                .collect(Collectors.joining());
        version = Digests.name(rows.version(), ReaderFingerprint.digest(schema.columns()));
        changeDetector = new ChangeDetector(rows, schema);
    }

    /** The rows without the computed columns. */
    public TableRows rows() {
        return rows;
    }

    /** Like {@link TableRows#misread}, but the build's columns may be computed ones. */
    public Set<String> misread(BuildReadInfo build) {
        return changeDetector.misread(build.time(), build.period(), build.columns(), build.revision());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public TableSchema schema() {
        return schema;
    }

    @Override
    public String version() {
        return version;
    }

    @Override
    public List<SourceFile> files() {
        return rows.files();
    }

    @Override
    public List<SourceFile> plainFiles() {
        return rows.plainFiles();
    }

    @Override
    public long bytes(TimeSpec time) {
        return rows.bytes(time);
    }

    @Override
    public List<LogPosition> logPositions() {
        return rows.logPositions();
    }

    @Override
    public Optional<Instant> copiedAt() {
        return rows.copiedAt();
    }

    @Override
    public boolean isEmpty() {
        return rows.isEmpty();
    }

    @Override
    public List<GalenaException> unreadable() {
        return rows.unreadable();
    }

    @Override
    public boolean haveChanged(Collection<SourceFile> files) {
        return rows.haveChanged(files);
    }

    @Override
    public GalenaException explain(GalenaException fault, List<SourceFile> files) {
        return rows.findCause(fault, files).orElse(fault);
    }

    @Override
    public SqlWithFiles scan() {
        SqlWithFiles sql = scan;
        if (sql == null) {
            sql = withComputedColumns(rows.scan());
            scan = sql;
        }
        return sql;
    }

    @Override
    public SqlWithFiles scan(List<SourceFile> some) {
        return withComputedColumns(rows.scan(some));
    }

    @Override
    public SqlWithFiles scan(TimeSpec time, PeriodSet wanted, TableSplit split) {
        return withComputedColumns(rows.select(time, wanted, split).scan().get());
    }

    @Override
    public List<SourceFile> files(TimeSpec time, PeriodSet wanted, TableSplit split) {
        return rows.select(time, wanted, split).files();
    }

    @Override
    public NavigableMap<Integer, PeriodFingerprint> periods(TimeSpec time) {
        return periods.computeIfAbsent(time, spec -> FileContribution.byPeriod(rows.contributions(spec)));
    }

    @Override
    public PeriodDifference compare(
            TimeSpec time,
            int period,
            PeriodFingerprint built,
            Optional<PeriodFingerprint> listed,
            Collection<String> columns) {
        return changeDetector.compare(time, Math.max(period, Timeline.UNDATED), built, listed, columns);
    }

    @Override
    public boolean wasMisread(int revision, Collection<String> columns) {
        return changeDetector.wasMisread(revision, columns);
    }

    @Override
    public Set<String> skippedContents(int revision) {
        return rows.skippedContents(revision);
    }

    private SqlWithFiles withComputedColumns(SqlWithFiles stored) {
        return computedSql.isEmpty() && stored.text().startsWith("SELECT")
                ? stored
                : stored.map(sql -> "SELECT *" + computedSql + " FROM (" + sql + ")");
    }
}
