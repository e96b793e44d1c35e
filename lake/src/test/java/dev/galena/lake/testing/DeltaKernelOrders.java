package dev.galena.lake.testing;

import io.delta.kernel.Operation;
import io.delta.kernel.Table;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * An unpartitioned Delta table on local disk, committed through Delta Kernel. Each change adds one data file, and a
 * delete rewrites the files that held the rows.
 */
public final class DeltaKernelOrders implements OrdersTable {
    private static final String WRITER = "Galena's tests";
    private static final Column DATE = new Column("dt");
    private static final StructType SCHEMA = new StructType()
            .add("id", LongType.LONG)
            .add("dt", DateType.DATE)
            .add("shop", IntegerType.INTEGER)
            .add("amount", LongType.LONG);

    private final Engine engine = DefaultEngine.create(new Configuration());
    private final Path folder;
    private final Table table;
    private final List<OrdersFile> current = new ArrayList<>();
    private final List<OrdersFile> removed = new ArrayList<>();
    private long version;

    private DeltaKernelOrders(Path folder) {
        this.folder = folder;
        table = Table.forPath(engine, folder.toString());
    }

    /** Creates a table without rows, as version 0. */
    public static DeltaKernelOrders create(Path folder) {
        DeltaKernelOrders orders = new DeltaKernelOrders(folder);
        orders.table
                .createTransactionBuilder(orders.engine, WRITER, Operation.CREATE_TABLE)
                .withSchema(orders.engine, SCHEMA)
                .build(orders.engine)
                .commit(orders.engine, CloseableIterable.emptyIterable());
        return orders;
    }

    @Override
    public void append(List<Order> orders) {
        commit(List.of(), orders, true);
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
        List<OrdersFile> touched = current.stream()
                .filter(file -> file.orders().stream().anyMatch(order -> ids.contains(order.id())))
                .toList();
        Stream<Order> kept =
                touched.stream().flatMap(file -> file.orders().stream()).filter(order -> !ids.contains(order.id()));
        commit(touched, Stream.concat(kept, added.stream()).toList(), true);
    }

    @Override
    public void compact() {
        commit(List.copyOf(current), rows(), false);
    }

    /** Kernel has no clean-up, so this removes what Delta's log retention and VACUUM would. */
    @Override
    public void expire() {
        String currentPrefix = "%020d".formatted(version);
        Path log = folder.resolve("_delta_log");
        try (Stream<Path> entries = Files.list(log)) {
            if (!Files.exists(log.resolve(currentPrefix + ".checkpoint.parquet"))) {
                table.checkpoint(engine, version);
            }
            for (Path entry : entries.toList()) {
                String name = entry.getFileName().toString();
                if (name.matches("\\d{20}\\..*") && !name.startsWith(currentPrefix)) {
                    Files.delete(entry);
                }
            }
            for (OrdersFile file : removed) {
                Files.deleteIfExists(file.path());
            }
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    @Override
    public long version() {
        return version;
    }

    @Override
    public Map<String, List<Order>> files() {
        Map<String, List<Order>> files = new LinkedHashMap<>();
        current.forEach(file -> files.put(file.path().toString(), file.orders()));
        return files;
    }

    private void commit(List<OrdersFile> old, List<Order> added, boolean dataChange) {
        List<Row> actions = new ArrayList<>();
        for (OrdersFile file : old) {
            Row removal = new AddFile(addition(file, dataChange)).toRemoveFileRow(dataChange, Optional.empty());
            actions.add(SingleAction.createRemoveFileSingleAction(removal));
        }
        if (!added.isEmpty()) {
            OrdersFile file = OrdersFile.write(folder, added);
            actions.add(SingleAction.createAddFileSingleAction(addition(file, dataChange)));
            current.add(file);
        }
        version = table.createTransactionBuilder(engine, WRITER, Operation.WRITE)
                .build(engine)
                .commit(engine, CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator())))
                .getVersion();
        current.removeAll(old);
        removed.addAll(old);
    }

    private static Row addition(OrdersFile file, boolean dataChange) {
        IntSummaryStatistics dates = file.dates();
        DataFileStatistics statistics = new DataFileStatistics(
                file.orders().size(),
                dates.getCount() == 0 ? Map.of() : Map.of(DATE, Literal.ofDate(dates.getMin())),
                dates.getCount() == 0 ? Map.of() : Map.of(DATE, Literal.ofDate(dates.getMax())),
                Map.of(DATE, file.undatedRows()),
                Optional.empty());
        return AddFile.createAddFileRow(
                SCHEMA,
                file.path().getFileName().toString(),
                VectorUtils.stringStringMapValue(Map.of()),
                file.bytes(),
                file.path().toFile().lastModified(),
                dataChange,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.of(statistics));
    }
}
