package dev.galena.source;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.model.time.Timeline;
import dev.galena.source.file.DataFile;
import dev.galena.source.file.FileRows;
import dev.galena.source.file.UnreadableFile;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows with their computed columns, and a cache of what was asked about them. */
final class ListedTable implements Table {
    private final String name;
    private final TableRows rows;
    private final TableSchema schema;
    private final String computed;
    private final String version;
    private final List<SourceFile> files;
    private final ChangeDetector comparison;
    private final Map<TimeSpec, NavigableMap<Integer, PeriodFingerprint>> periods = new ConcurrentHashMap<>();
    private volatile @Nullable SqlWithFiles scan;

    ListedTable(SourceContext context, TableDefinition definition, TableRows rows) {
        this.rows = rows;
        name = definition.name();
        schema = ComputedColumns.addTo(rows.columns(), definition, context);
        computed = schema.columns().stream()
                .flatMap(column -> column
                        .computed()
                        .map(expression -> ", "
                                + Sql.cast(context.engine().dialect().print(expression), column.type()) + " AS "
                                + Sql.name(column.name()))
                        .stream())
                .collect(Collectors.joining());
        version = Digests.name(rows.version(), ReaderFingerprint.digest(schema.columns()));
        Stream<SourceFile> all =
                rows.parts().stream().flatMap(part -> part.files().stream()).map(DataFile::source);
        files = (rows instanceof FileRows ? all : all.distinct()).toList();
        comparison = new ChangeDetector(context, rows, schema);
    }

    TableRows rows() {
        return rows;
    }

    ChangeDetector comparison() {
        return comparison;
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
        return files;
    }

    @Override
    public boolean isEmpty() {
        return rows.parts().stream().flatMap(part -> part.files().stream()).allMatch(file -> file.rows() == 0);
    }

    @Override
    public List<GalenaException> unreadable() {
        return rows.parts().stream()
                .flatMap(part -> part.files().stream())
                .flatMap(file -> file.unreadable().stream())
                .map(UnreadableFile::fault)
                .toList();
    }

    @Override
    public SqlWithFiles scan() {
        SqlWithFiles sql = scan;
        if (sql == null) {
            sql = complete(rows.scan());
            scan = sql;
        }
        return sql;
    }

    @Override
    public SqlWithFiles scan(List<SourceFile> some) {
        if (!(rows instanceof FileRows plain)) {
            throw new IllegalStateException("The rows of " + name + " do not belong to single files");
        }
        return complete(plain.scanSql().select(plain.among(some)));
    }

    @Override
    public SqlWithFiles scan(TimeSpec time, PeriodSet wanted, TableSplit tableSplit) {
        return complete(rows.select(time, wanted, tableSplit).scan().get());
    }

    @Override
    public List<SourceFile> files(TimeSpec time, PeriodSet wanted, TableSplit tableSplit) {
        return rows.select(time, wanted, tableSplit).files();
    }

    @Override
    public NavigableMap<Integer, PeriodFingerprint> periods(TimeSpec time) {
        return periods.computeIfAbsent(time, probe -> FileContribution.byPeriod(rows.contributions(probe)));
    }

    @Override
    public PeriodDifference compare(
            TimeSpec time,
            int period,
            PeriodFingerprint built,
            Optional<PeriodFingerprint> listed,
            Collection<String> columns) {
        return comparison.compare(time, Math.max(period, Timeline.UNDATED), built, listed, columns);
    }

    @Override
    public boolean wasMisread(int revision, Collection<String> columns) {
        return comparison.wasMisread(revision, columns);
    }

    @Override
    public Set<String> skippedContents(int revision) {
        return comparison.skippedContents(revision);
    }

    private SqlWithFiles complete(SqlWithFiles stored) {
        return computed.isEmpty() && stored.text().startsWith("SELECT")
                ? stored
                : stored.map(sql -> "SELECT *" + computed + " FROM (" + sql + ")");
    }
}
