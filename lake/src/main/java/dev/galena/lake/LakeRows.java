package dev.galena.lake;

import dev.galena.engine.CancellableLock;
import dev.galena.engine.RowReader;
import dev.galena.engine.SqlWithFiles;
import dev.galena.lake.index.IndexedFile;
import dev.galena.lake.index.Indexer;
import dev.galena.lake.index.PeriodIndex;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableFile;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableVersion;
import dev.galena.lake.scan.TableScan;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.source.FileBatches;
import dev.galena.source.FileContribution;
import dev.galena.source.LogPosition;
import dev.galena.source.LoggedChange;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.SourceContext;
import dev.galena.source.SourceFile;
import dev.galena.source.TableRows;
import dev.galena.source.TableSplit;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rows of one version of an Iceberg or Delta Lake table. It reads the table's metadata only as far as it is asked to. */
final class LakeRows implements TableRows, Indexer.Target {
    private final LakeLister table;
    private final SourceContext context;
    private final TableVersion version;
    private final TableScan scan;
    private final List<TableSchema.Column> columns;
    private final CancellableLock lock = new CancellableLock();
    private final Map<TimeSpec, PeriodIndex> indexes = new ConcurrentHashMap<>();
    private volatile @Nullable TableSnapshot snapshot;
    private @Nullable Map<String, LiveFile> liveFiles;
    private @Nullable List<SourceFile> sources;

    LakeRows(LakeLister table, TableVersion version, TableScan scan) {
        this.table = table;
        this.version = version;
        this.scan = scan;
        context = table.storage().context();
        columns = version.columns().stream().map(this::column).toList();
    }

    private TableSchema.Column column(TableField field) {
        SqlType type = field.children().isEmpty()
                ? field.sqlType()
                : context.engine().type(field.sqlType().name());
        String reading = field.kind() == TableField.Kind.UNSUPPORTED
                ? TableSchema.Column.UNSUPPORTED
                : type + " zone=" + context.model().zone().getId() + " field=" + field.identity();
        return new TableSchema.Column(field.name(), type, reading, Optional.empty(), field.partition());
    }

    @Override
    public TableVersion tableVersion() {
        return version;
    }

    @Override
    public TableSnapshot snapshot() {
        TableSnapshot opened = snapshot;
        if (opened == null) {
            opened = table.log().open(version);
            snapshot = opened;
        }
        return opened;
    }

    @Override
    public TableScan tableScan() {
        return scan;
    }

    @Override
    public boolean isLatest() {
        return table.log().latest(Optional.of(version)).filesId().equals(version.filesId());
    }

    @Override
    public List<TableSchema.Column> columns() {
        return columns;
    }

    @Override
    public String version() {
        return Digests.name(version.filesId());
    }

    @Override
    public List<LogPosition> logPositions() {
        return List.of(version.position());
    }

    /** All live files by id. This reads all of the snapshot's metadata. */
    private Map<String, LiveFile> liveFiles() {
        return lock.withLock(() -> {
            if (liveFiles == null) {
                Map<String, LiveFile> files = new LinkedHashMap<>();
                snapshot()
                        .files(List.of(), id -> false)
                        .forEach(file -> files.put(file.file().id(), file));
                liveFiles = files;
            }
            return liveFiles;
        });
    }

    @Override
    public List<SourceFile> files() {
        Map<String, LiveFile> files = liveFiles();
        return lock.withLock(() -> {
            if (sources == null) {
                sources = files.values().stream()
                        .map(file -> source(file.file(), file.deletesId()))
                        .toList();
            }
            return sources;
        });
    }

    @Override
    public List<SourceFile> plainFiles() {
        return List.of();
    }

    private SourceFile source(TableFile file, String deletesId) {
        Map<String, Optional<String>> partition = new HashMap<>();
        version.columns().stream()
                .filter(TableField::partition)
                .forEach(column -> partition.put(
                        Sql.fold(column.name()), file.values().getOrDefault(column.key(), Optional.empty())));
        return table.storage().source(file, file.id() + deletesId, partition);
    }

    @Override
    public boolean isEmpty() {
        return table.isEmpty(version, () -> {
            List<LiveFile> files = liveFiles().values().stream()
                    .filter(file -> file.rows().orElse(1) > 0)
                    .toList();
            return files.stream()
                            .noneMatch(file ->
                                    file.deletes().isEmpty() && file.rows().isPresent())
                    && FileBatches.query(
                                    context.engine(),
                                    scan.select(files).map(rows -> "SELECT 1 FROM (" + rows + ") LIMIT 1"),
                                    RowReader.TEXTS)
                            .isEmpty();
        });
    }

    @Override
    public SqlWithFiles scan() {
        return scan.select(List.copyOf(liveFiles().values()));
    }

    @Override
    public SqlWithFiles scan(List<SourceFile> files) {
        Set<String> hashes = files.stream().map(SourceFile::hash).collect(Collectors.toSet());
        return scan.select(liveFiles().values().stream()
                .filter(file -> hashes.contains(file.file().id() + file.deletesId()))
                .toList());
    }

    private PeriodIndex index(TimeSpec time) {
        PeriodIndex known = indexes.get(time);
        if (known == null) {
            PeriodIndex made = table.indexer(time, new TableSchema(columns)).index(this);
            known = Objects.requireNonNullElse(indexes.putIfAbsent(time, made), made);
        }
        return known;
    }

    @Override
    public Selection select(TimeSpec time, PeriodSet periods, TableSplit split) {
        Map<IndexedFile, PeriodSet> selected = index(time).select(version.position(), periods, split);
        List<SourceFile> files = selected.keySet().stream()
                .map(file -> source(file.file(), file.deletesId()))
                .toList();
        return new Selection(files, () -> {
            // A file that also has other periods is filtered. Most such files can share the filter of all the periods.
            Map<Optional<PeriodSet>, List<LiveFile>> byFilter = new LinkedHashMap<>();
            selected.forEach((file, own) -> byFilter.computeIfAbsent(
                            own.equals(file.periods())
                                    ? Optional.empty()
                                    : Optional.of(own.equals(file.periods().intersect(periods)) ? periods : own),
                            filter -> new ArrayList<>())
                    .add(live(file)));
            List<SqlWithFiles> selects = new ArrayList<>();
            byFilter.forEach((filter, some) -> selects.add(scan.select(some)
                    .map(rows -> filter.map(own -> "SELECT * FROM (" + rows + ") WHERE "
                                    + own.sqlContains(
                                            "(" + context.engine().dialect().print(time.period()) + ")"))
                            .orElse(rows))));
            return selects.isEmpty() ? scan.select(List.of()) : SqlWithFiles.unionAll(selects);
        });
    }

    /** The index does not store deletes, since many files may share them. */
    private LiveFile live(IndexedFile file) {
        return file.deletesId().isEmpty()
                ? LiveFile.whole(file.file())
                : Objects.requireNonNull(liveFiles().get(file.file().id()));
    }

    @Override
    public List<FileContribution> contributions(TimeSpec time) {
        return index(time).contributions(version.position());
    }

    @Override
    public long bytes(TimeSpec time) {
        return index(time).bytes();
    }

    @Override
    public List<LoggedChange> loggedChanges(TimeSpec time, int period, List<PeriodFingerprint.Slice> built) {
        return index(time).changeSince(version.position(), period, built).stream()
                .toList();
    }

    @Override
    public Optional<GalenaException> findCause(GalenaException fault, List<SourceFile> files) {
        return scan.findCause(
                fault, files.stream().filter(file -> file.version().isEmpty()).toList());
    }
}
