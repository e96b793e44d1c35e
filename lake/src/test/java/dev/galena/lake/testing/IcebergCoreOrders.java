package dev.galena.lake.testing;

import static org.apache.iceberg.types.Types.NestedField.optional;

import dev.galena.sql.Sql;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** An unpartitioned Iceberg table on local disk, committed through iceberg-core. Each change adds one data file. */
public final class IcebergCoreOrders implements OrdersTable.Restorable {
    public static final Schema SCHEMA = new Schema(
            optional(1, "id", Types.LongType.get()),
            optional(2, "dt", Types.DateType.get()),
            optional(3, "shop", Types.IntegerType.get()),
            optional(4, "amount", Types.LongType.get()));

    /** How rows are deleted. */
    public enum Deletes {
        COPY_ON_WRITE,
        POSITION,
        EQUALITY
    }

    /** A data file, and those of its rows that are not deleted. */
    private record LiveFile(DataFile entry, List<Order> written, List<Order> live) {}

    private final Table table;
    private final Deletes deletes;
    private final Path data;
    private final Map<Long, List<LiveFile>> snapshots = new HashMap<>();
    private List<LiveFile> current = List.of();

    /** Writes to an empty table that has {@link #SCHEMA}, such as one of a catalog. */
    public IcebergCoreOrders(Table table, Deletes deletes) {
        this.table = table;
        this.deletes = deletes;
        data = Path.of(table.location().replaceFirst("^file:", ""), "data");
    }

    /** Creates a table whose folder has a version-hint.text. */
    public static IcebergCoreOrders create(Path folder, Deletes deletes) {
        return new IcebergCoreOrders(new HadoopTables(new Configuration()).create(SCHEMA, folder.toString()), deletes);
    }

    public Table table() {
        return table;
    }

    @Override
    public void append(List<Order> orders) {
        LiveFile file = write(orders);
        table.newAppend().appendFile(file.entry()).commit();
        List<LiveFile> next = new ArrayList<>(current);
        next.add(file);
        committed(next);
    }

    @Override
    public void delete(Set<Long> ids) {
        replace(ids, List.of());
    }

    @Override
    public void merge(List<Order> orders) {
        replace(orders.stream().map(Order::id).collect(Collectors.toSet()), orders);
    }

    private void replace(Set<Long> ids, List<Order> added) {
        if (deletes == Deletes.COPY_ON_WRITE) {
            rewrite(ids, added);
        } else {
            addDeletes(ids, added);
        }
    }

    private void rewrite(Set<Long> ids, List<Order> added) {
        OverwriteFiles commit = table.newOverwrite();
        List<LiveFile> next = new ArrayList<>();
        List<Order> rewritten = new ArrayList<>(added);
        for (LiveFile file : current) {
            List<Order> kept = without(file.live(), ids);
            if (kept.equals(file.live())) {
                next.add(file);
            } else {
                commit.deleteFile(file.entry());
                rewritten.addAll(kept);
            }
        }
        if (!rewritten.isEmpty()) {
            LiveFile file = write(rewritten);
            commit.addFile(file.entry());
            next.add(file);
        }
        commit.commit();
        committed(next);
    }

    private void addDeletes(Set<Long> ids, List<Order> added) {
        RowDelta commit = table.newRowDelta();
        List<LiveFile> next = new ArrayList<>();
        List<String> positions = new ArrayList<>();
        for (LiveFile file : current) {
            file.live().stream()
                    .filter(order -> ids.contains(order.id()))
                    .forEach(order -> positions.add("(" + Sql.text(file.entry().location()) + ", "
                            + file.written().indexOf(order) + "::BIGINT)"));
            next.add(new LiveFile(file.entry(), file.written(), without(file.live(), ids)));
        }
        FileMetadata.Builder entry =
                FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned()).withFormat(FileFormat.PARQUET);
        if (deletes == Deletes.EQUALITY) {
            Path file = OrdersFile.copy(data, "SELECT unnest(" + ids + ")::BIGINT AS id", "{id: 1}");
            commit.addDeletes(
                    located(entry.ofEqualityDeletes(1), file, ids.size()).build());
        } else if (!positions.isEmpty()) {
            Path file = OrdersFile.copy(
                    data,
                    "FROM (VALUES " + String.join(", ", positions) + ") t(file_path, pos) ORDER BY ALL",
                    "{file_path: 2147483546, pos: 2147483545}");
            commit.addDeletes(
                    located(entry.ofPositionDeletes(), file, positions.size()).build());
        }
        if (!added.isEmpty()) {
            LiveFile file = write(added);
            commit.addRows(file.entry());
            next.add(file);
        }
        commit.commit();
        committed(next);
    }

    private static FileMetadata.Builder located(FileMetadata.Builder entry, Path file, long rows) {
        return entry.withPath(file.toString())
                .withFileSizeInBytes(file.toFile().length())
                .withRecordCount(rows);
    }

    @Override
    public void compact() {
        LiveFile file = write(rows());
        RewriteFiles commit = table.newRewrite().validateFromSnapshot(version());
        current.forEach(old -> commit.deleteFile(old.entry()));
        commit.addFile(file.entry()).commit();
        committed(List.of(file));
    }

    @Override
    public void expire() {
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    }

    @Override
    public void rollBack(long version) {
        table.manageSnapshots().setCurrentSnapshot(version).commit();
        current = snapshots.get(version);
    }

    @Override
    public long version() {
        return table.currentSnapshot().snapshotId();
    }

    @Override
    public Map<String, List<Order>> files() {
        Map<String, List<Order>> files = new LinkedHashMap<>();
        current.stream()
                .filter(file -> !file.live().isEmpty())
                .forEach(file -> files.put(file.entry().location(), file.live()));
        return files;
    }

    private void committed(List<LiveFile> files) {
        current = files;
        snapshots.put(version(), files);
    }

    private static List<Order> without(List<Order> orders, Set<Long> ids) {
        return orders.stream().filter(order -> !ids.contains(order.id())).toList();
    }

    private LiveFile write(List<Order> orders) {
        OrdersFile file = OrdersFile.write(data, orders);
        IntSummaryStatistics dates = file.dates();
        long rows = orders.size();
        DataFile entry = DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath(file.path().toString())
                .withFileSizeInBytes(file.bytes())
                .withMetrics(new Metrics(
                        rows,
                        Map.of(),
                        Map.of(2, rows),
                        Map.of(2, file.undatedRows()),
                        Map.of(),
                        dates.getCount() == 0 ? Map.of() : dateBound(dates.getMin()),
                        dates.getCount() == 0 ? Map.of() : dateBound(dates.getMax())))
                .build();
        return new LiveFile(entry, orders, orders);
    }

    private static Map<Integer, ByteBuffer> dateBound(int date) {
        return Map.of(2, Conversions.toByteBuffer(Types.DateType.get(), date));
    }
}
