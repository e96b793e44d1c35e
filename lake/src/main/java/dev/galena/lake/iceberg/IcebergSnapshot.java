package dev.galena.lake.iceberg;

import dev.galena.engine.Cancellation;
import dev.galena.lake.log.Commit;
import dev.galena.lake.log.Deletes;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableFile;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.source.LogPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** The current snapshot of one metadata file of an Iceberg table. */
final class IcebergSnapshot implements TableSnapshot {
    private final String table;
    private final TableMetadata metadata;
    private final BaseTable pinned;
    private final IcebergFiles files;

    IcebergSnapshot(String table, TableMetadata metadata, FileIO io) {
        this.table = table;
        this.metadata = metadata;
        pinned = new BaseTable(new StaticTableOperations(metadata, io), table, report -> {});
        files = new IcebergFiles(table, metadata, io);
    }

    static IcebergSnapshot read(String table, TableStorage storage, String metadataFile) {
        FileIO io = new StorageFileIO(storage);
        return TableStorage.reading(
                table, () -> new IcebergSnapshot(table, TableMetadataParser.read(io, metadataFile), io));
    }

    TableVersion version(String stamp) {
        Optional<Snapshot> current = Optional.ofNullable(metadata.currentSnapshot());
        return TableStorage.reading(
                table,
                () -> new TableVersion(
                        new LogPosition(
                                table,
                                files.tableId(),
                                current.map(IcebergSnapshot::name).orElse("the first version")),
                        current.map(snapshot -> Long.toString(snapshot.snapshotId()))
                                .orElse(""),
                        Objects.requireNonNullElse(metadata.metadataFileLocation(), ""),
                        stamp,
                        new IcebergSchemas(metadata).columns()));
    }

    private static String name(Snapshot snapshot) {
        return "snapshot " + snapshot.snapshotId();
    }

    @Override
    public List<LiveFile> files(List<TableField> bounded, Predicate<String> needsBounds) {
        return TableStorage.reading(table, () -> {
            List<LiveFile> live = new ArrayList<>();
            Map<String, Deletes> deletes = new HashMap<>();
            Set<String> ids = new HashSet<>();
            org.apache.iceberg.TableScan scan = pinned.newScan();
            try (CloseableIterable<FileScanTask> tasks = (bounded.isEmpty()
                            ? scan
                            : scan.includeColumnStats(
                                    bounded.stream().map(TableField::name).toList()))
                    .planFiles()) {
                for (FileScanTask task : tasks) {
                    Cancellation.current().check();
                    files.requireReadable(task.file());
                    TableFile file = files.file(task.file());
                    live.add(files.liveFile(
                            task.file(),
                            file,
                            task.deletes().stream()
                                    .map(own -> deletes.computeIfAbsent(files.idOf(own), id -> files.deletes(own)))
                                    .toList(),
                            needsBounds.test(file.id()) ? bounded : List.of()));
                }
            } catch (IOException fault) {
                throw new UncheckedIOException(fault);
            }
            // Manifests are read in parallel, in no fixed order. A file that was added twice counts twice.
            live.sort(
                    Comparator.comparing((LiveFile file) -> file.file().path()).thenComparingLong(LiveFile::sequence));
            live.replaceAll(file -> {
                TableFile own = file.file();
                while (!ids.add(own.id())) {
                    own = own.again();
                }
                return new LiveFile(own, file.rows(), file.sequence(), file.deletes(), file.bounds());
            });
            return live;
        });
    }

    @Override
    public Optional<List<Commit>> commitsSince(String commit, List<TableField> bounded) {
        if (commit.isEmpty() || metadata.currentSnapshot() == null) {
            return Optional.empty();
        }
        List<Long> ours = ancestry(metadata.currentSnapshot().snapshotId());
        List<Long> theirs = ancestry(Long.parseLong(commit));
        return theirs.stream()
                .filter(Set.copyOf(ours)::contains)
                .findFirst()
                .map(common -> TableStorage.reading(table, () -> {
                    List<Commit> commits = new ArrayList<>();
                    for (long undone : theirs.subList(0, theirs.indexOf(common))) {
                        Commit original = commit(metadata.snapshot(undone), List.of());
                        Set<String> touched = new HashSet<>(original.touched());
                        original.added().forEach(file -> touched.add(file.file().path()));
                        commits.add(new Commit(
                                "the rollback to snapshot " + common,
                                Commit.Kind.ROLLBACK,
                                List.of(),
                                touched,
                                Optional.empty()));
                    }
                    for (int index = ours.indexOf(common) - 1; index >= 0; index--) {
                        commits.add(commit(metadata.snapshot(ours.get(index)), bounded));
                    }
                    return commits;
                }));
    }

    /** A snapshot and its ancestors, newest first. The last may have expired. */
    private List<Long> ancestry(long snapshotId) {
        List<Long> ids = new ArrayList<>(List.of(snapshotId));
        Snapshot snapshot = metadata.snapshot(snapshotId);
        while (snapshot != null
                && snapshot.parentId() != null
                && ids.size() <= metadata.snapshots().size()) {
            ids.add(snapshot.parentId());
            snapshot = metadata.snapshot(snapshot.parentId());
        }
        return ids;
    }

    private Commit commit(Snapshot snapshot, List<TableField> bounded) {
        Cancellation.current().check();
        SnapshotChanges changes =
                SnapshotChanges.builderFor(pinned).snapshot(snapshot).build();
        List<LiveFile> added = new ArrayList<>();
        boolean readable = true;
        for (DataFile file : changes.addedDataFiles()) {
            added.add(files.liveFile(file, files.file(file), List.of(), bounded));
            readable &= IcebergFiles.isReadable(file);
        }
        Set<String> touched = new HashSet<>();
        Set<String> partitions = new HashSet<>();
        boolean global = false;
        for (DataFile file : changes.removedDataFiles()) {
            touched.add(file.location());
            partitions.add(files.file(file).partition());
        }
        for (Iterable<DeleteFile> some : List.of(changes.addedDeleteFiles(), changes.removedDeleteFiles())) {
            for (DeleteFile file : some) {
                touched.add(files.idOf(file));
                partitions.add(files.file(file).partition());
                global |= files.isGlobal(file);
            }
        }
        boolean complete = listsAllRemovals(snapshot, changes);
        // A file that cannot be read is refused only if it is still live, which a listing of all files finds out.
        Commit.Kind kind = touched.isEmpty() && readable && complete
                ? Commit.Kind.APPEND
                : DataOperations.REPLACE.equals(snapshot.operation())
                        ? Commit.Kind.REWRITE
                        : DataOperations.DELETE.equals(snapshot.operation()) && added.isEmpty()
                                ? Commit.Kind.DELETE
                                : Commit.Kind.CHANGE;
        return new Commit(
                name(snapshot), kind, added, touched, global || !complete ? Optional.empty() : Optional.of(partitions));
    }

    /**
     * A writer need not leave an entry for a file that it removes. The totals show whether it has. Without them, only an
     * append is believed to have removed nothing.
     */
    private boolean listsAllRemovals(Snapshot snapshot, SnapshotChanges changes) {
        long removedData = count(changes.removedDataFiles());
        long removedDeletes = count(changes.removedDeleteFiles());
        return growth(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP)
                        .map(growth -> growth == count(changes.addedDataFiles()) - removedData)
                        .orElse(removedData > 0 || DataOperations.APPEND.equals(snapshot.operation()))
                && growth(snapshot, SnapshotSummary.TOTAL_DELETE_FILES_PROP)
                        .map(growth -> growth == count(changes.addedDeleteFiles()) - removedDeletes)
                        .orElse(true);
    }

    /** How much a total of a snapshot's summary exceeds its parent's; absent if either is unknown. */
    private Optional<Long> growth(Snapshot snapshot, String total) {
        return Optional.ofNullable(snapshot.parentId())
                .map(metadata::snapshot)
                .flatMap(parent -> total(parent, total))
                .flatMap(before -> total(snapshot, total).map(after -> after - before));
    }

    private static Optional<Long> total(Snapshot snapshot, String name) {
        return Optional.ofNullable(snapshot.summary())
                .map(summary -> summary.get(name))
                .filter(text -> text.matches("\\d{1,18}"))
                .map(Long::valueOf);
    }

    private static long count(Iterable<?> files) {
        return StreamSupport.stream(files.spliterator(), false).count();
    }
}
