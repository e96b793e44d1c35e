package dev.galena.lake.delta;

import dev.galena.engine.Cancellation;
import dev.galena.lake.log.Commit;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.source.LogPosition;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.delta.kernel.Snapshot;
import io.delta.kernel.SnapshotBuilder;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.RemoveFile;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** One version of a Delta table. Its {@link TableVersion#commit} is its number and the stamp of its commit. */
final class DeltaSnapshot implements TableSnapshot {
    private static final StructType ACTIONS = new StructType()
            .add("add", AddFile.FULL_SCHEMA)
            .add("remove", RemoveFile.FULL_SCHEMA)
            .add("commitInfo", new StructType().add("operation", StringType.STRING));

    private final String table;
    private final TableStorage storage;
    private final Engine engine;
    private final Snapshot snapshot;
    private final List<TableField> columns;
    private final DeltaFiles files;

    private DeltaSnapshot(String table, TableStorage storage, Engine engine, Snapshot snapshot) {
        this.table = table;
        this.storage = storage;
        this.engine = engine;
        this.snapshot = snapshot;
        columns = DeltaSchemas.columns(snapshot);
        files = new DeltaFiles(table, engine, snapshot, columns);
    }

    /** Reads a version, or else the latest. Kernel refuses the features that it does not know, by name. */
    static DeltaSnapshot read(String table, TableStorage storage, OptionalLong version) {
        return reading(table, () -> {
            Engine engine = DefaultEngine.create(new StorageFileIO(storage));
            SnapshotBuilder builder = TableManager.loadSnapshot(storage.folder());
            try {
                Snapshot snapshot =
                        (version.isPresent() ? builder.atVersion(version.getAsLong()) : builder).build(engine);
                return new DeltaSnapshot(table, storage, engine, snapshot);
            } catch (TableNotFoundException empty) {
                throw new GalenaException(
                        ErrorCode.SOURCE_MISSING,
                        "The Delta Lake table " + table + " has no commit in " + DeltaLog.FOLDER
                                + ". Restore its log, or correct `path`.");
            }
        });
    }

    private static <T> T reading(String table, Supplier<T> work) {
        return TableStorage.reading(table, UnaryOperator.identity(), work);
    }

    TableVersion version() {
        long number = snapshot.getVersion();
        String stamp = DeltaLog.stamp(storage, number);
        return new TableVersion(
                new LogPosition(table, files.tableId(), name(number)),
                number + " " + stamp,
                Long.toString(number),
                stamp,
                columns);
    }

    private static String name(long version) {
        return "version " + version;
    }

    @Override
    public List<LiveFile> files(List<TableField> bounded, Predicate<String> needsBounds) {
        return reading(table, () -> {
            Function<AddFile, LiveFile> reader = files.reader(bounded, needsBounds);
            List<LiveFile> live = new ArrayList<>();
            forEachRow(
                    ((ScanImpl) snapshot.getScanBuilder().build()).getScanFiles(engine, true),
                    FilteredColumnarBatch::getRows,
                    row -> live.add(reader.apply(new AddFile(row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL)))));
            live.sort(Comparator.comparing(file -> file.file().path()));
            return live;
        });
    }

    private static <B> void forEachRow(
            CloseableIterator<B> batches, Function<B, CloseableIterator<Row>> rowsOf, Consumer<Row> action) {
        try (batches) {
            while (batches.hasNext()) {
                Cancellation.current().check();
                try (CloseableIterator<Row> rows = rowsOf.apply(batches.next())) {
                    rows.forEachRemaining(action);
                }
            }
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    @Override
    public Optional<List<Commit>> commitsSince(String commit, List<TableField> bounded) {
        String[] earlier = commit.split(" ", -1);
        long first = Long.parseLong(earlier[0]) + 1;
        String stamp = DeltaLog.stamp(storage, first - 1);
        if (first > snapshot.getVersion() || !(stamp.isEmpty() || stamp.equals(earlier[1]))) {
            return Optional.empty();
        }
        Set<String> present = storage.list(DeltaLog.FOLDER).keySet();
        if (!LongStream.rangeClosed(first, snapshot.getVersion())
                .mapToObj(DeltaLog::commitFile)
                .allMatch(present::contains)) {
            return Optional.empty();
        }
        return Optional.of(reading(table, () -> {
            Function<AddFile, LiveFile> reader = files.reader(bounded, id -> true);
            return LongStream.rangeClosed(first, snapshot.getVersion())
                    .mapToObj(version -> commit(version, reader))
                    .toList();
        }));
    }

    private Commit commit(long version, Function<AddFile, LiveFile> reader) {
        Actions actions = new Actions(reader);
        FileStatus file = FileStatus.of(storage.resolve(DeltaLog.FOLDER + "/" + DeltaLog.commitFile(version)));
        try {
            forEachRow(
                    engine.getJsonHandler()
                            .readJsonFiles(Utils.singletonCloseableIterator(file), ACTIONS, Optional.empty()),
                    ColumnarBatch::getRows,
                    actions::add);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
        return new Commit(
                name(version),
                actions.kind(),
                actions.added,
                actions.removed,
                actions.anyPartition ? Optional.empty() : Optional.of(actions.partitions));
    }

    /** The actions of one commit. */
    private final class Actions {
        private final Function<AddFile, LiveFile> reader;
        private final List<LiveFile> added = new ArrayList<>();
        private final Set<String> removed = new HashSet<>();
        private final Set<String> partitions = new HashSet<>();
        private final Set<Boolean> dataChanges = new HashSet<>();
        private boolean anyPartition;
        private boolean restore;

        Actions(Function<AddFile, LiveFile> reader) {
            this.reader = reader;
        }

        void add(Row action) {
            if (!action.isNullAt(0)) {
                AddFile add = new AddFile(action.getStruct(0));
                added.add(reader.apply(add));
                dataChanges.add(add.getDataChange());
            } else if (!action.isNullAt(1)) {
                RemoveFile remove = new RemoveFile(action.getStruct(1));
                removed.add(DeltaFiles.path(remove.getPath()));
                remove.getPartitionValues()
                        .flatMap(files::partitionOf)
                        .ifPresentOrElse(partitions::add, () -> anyPartition = true);
                dataChanges.add(remove.getDataChange());
            } else if (!action.isNullAt(2) && !action.getStruct(2).isNullAt(0)) {
                restore = action.getStruct(2).getString(0).equals("RESTORE");
            }
        }

        Commit.Kind kind() {
            if (restore) {
                return Commit.Kind.ROLLBACK;
            }
            if (removed.isEmpty() && !dataChanges.contains(false)) {
                return Commit.Kind.APPEND;
            }
            return dataChanges.contains(true) ? Commit.Kind.CHANGE : Commit.Kind.REWRITE;
        }
    }
}
