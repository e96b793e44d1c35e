package dev.galena.lake.delta;

import dev.galena.engine.Cancellation;
import dev.galena.lake.log.Commit;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.source.LogPosition;
import dev.galena.sql.Digests;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.delta.kernel.Snapshot;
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
import io.delta.kernel.types.IntegerType;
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
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** One version of a Delta table. Its {@link TableVersion#commit} is its number and the stamp of its commit. */
final class DeltaSnapshot implements TableSnapshot {
    private static final StructType ACTIONS = new StructType()
            .add("add", AddFile.FULL_SCHEMA)
            .add("remove", RemoveFile.FULL_SCHEMA)
            .add("commitInfo", new StructType().add("operation", StringType.STRING));

    private static final StructType DEFINITIONS = new StructType()
            .add("metaData", new StructType().add("id", StringType.STRING))
            .add("protocol", new StructType().add("minReaderVersion", IntegerType.INTEGER));

    private final TableStorage storage;
    private final TableVersion version;
    private final long number;
    private final Engine engine;
    private final DeltaFiles files;

    DeltaSnapshot(TableStorage storage, TableVersion version) {
        this.storage = storage;
        this.version = version;
        number = Long.parseLong(version.metadata());
        engine = reading(() -> engine(storage));
        files = new DeltaFiles(storage, engine, version);
    }

    private static Engine engine(TableStorage storage) {
        return DefaultEngine.create(new StorageFileIO(storage));
    }

    /** Reads the latest version. Kernel refuses the features that it does not know, by name. */
    static TableVersion latest(TableStorage storage, String table) {
        return TableStorage.reading(table, () -> {
            try {
                Snapshot snapshot = TableManager.loadSnapshot(storage.folder()).build(engine(storage));
                return version(
                        storage,
                        table,
                        Digests.name(snapshot.getMetadata().getId()),
                        snapshot.getVersion(),
                        DeltaSchemas.columns(snapshot));
            } catch (TableNotFoundException empty) {
                throw new GalenaException(
                        ErrorCode.SOURCE_MISSING,
                        "The Delta Lake table " + table + " has no commit in " + DeltaLog.FOLDER
                                + ". Restore its log, or correct `path`.");
            }
        });
    }

    /**
     * A later version, unless a commit up to it changes the table's schema or features. That spares reading the
     * checkpoint, which grows with the table.
     */
    Optional<TableVersion> withSameDefinition(long later) {
        List<Long> redefining = new ArrayList<>();
        LongStream.rangeClosed(number + 1, later)
                .forEach(commit -> forEachAction(commit, DEFINITIONS, action -> {
                    if (!action.isNullAt(0) || !action.isNullAt(1)) {
                        redefining.add(commit);
                    }
                }));
        return redefining.isEmpty()
                ? Optional.of(version(
                        storage, version.position().table(), version.position().tableId(), later, version.columns()))
                : Optional.empty();
    }

    private static TableVersion version(
            TableStorage storage, String table, String tableId, long number, List<TableField> columns) {
        String stamp = DeltaLog.stamp(storage, number);
        return new TableVersion(
                new LogPosition(table, tableId, name(number)),
                number + " " + stamp,
                Long.toString(number),
                stamp,
                columns);
    }

    private <T> T reading(Supplier<T> work) {
        return TableStorage.reading(version.position().table(), work);
    }

    private static String name(long version) {
        return "version " + version;
    }

    @Override
    public List<LiveFile> files(List<TableField> bounded, Predicate<String> needsBounds) {
        if (!DeltaLog.stamp(storage, number).equals(version.stamp())) {
            throw TableStorage.missing(storage.resolve(DeltaLog.commitFile(number)));
        }
        return reading(() -> {
            Snapshot snapshot = TableManager.loadSnapshot(storage.folder())
                    .atVersion(number)
                    .build(engine);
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
        if (first > number
                || !(stamp.isEmpty() || stamp.equals(earlier[1]))
                || LongStream.rangeClosed(first, number)
                        .anyMatch(later -> DeltaLog.stamp(storage, later).isEmpty())) {
            return Optional.empty();
        }
        Function<AddFile, LiveFile> reader = files.reader(bounded, id -> true);
        return Optional.of(LongStream.rangeClosed(first, number)
                .mapToObj(later -> commit(later, reader))
                .toList());
    }

    private void forEachAction(long commit, StructType schema, Consumer<Row> action) {
        FileStatus file = FileStatus.of(storage.resolve(DeltaLog.commitFile(commit)));
        reading(() -> {
            try {
                forEachRow(
                        engine.getJsonHandler()
                                .readJsonFiles(Utils.singletonCloseableIterator(file), schema, Optional.empty()),
                        ColumnarBatch::getRows,
                        action);
                return true;
            } catch (IOException fault) {
                throw new UncheckedIOException(fault);
            }
        });
    }

    private Commit commit(long commit, Function<AddFile, LiveFile> reader) {
        Actions actions = new Actions(reader);
        forEachAction(commit, ACTIONS, actions::add);
        return new Commit(
                name(commit),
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
        private String operation = "";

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
                operation = action.getStruct(2).getString(0);
            }
        }

        Commit.Kind kind() {
            if (operation.equals("RESTORE")) {
                return Commit.Kind.ROLLBACK;
            }
            if (removed.isEmpty() && !dataChanges.contains(false)) {
                return Commit.Kind.APPEND;
            }
            if (!dataChanges.contains(true)) {
                return Commit.Kind.REWRITE;
            }
            return operation.equals("DELETE") || added.isEmpty() ? Commit.Kind.DELETE : Commit.Kind.CHANGE;
        }
    }
}
