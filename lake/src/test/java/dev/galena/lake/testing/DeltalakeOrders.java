package dev.galena.lake.testing;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** An unpartitioned Delta table of orders that Python's {@code deltalake} writes and reads. */
public final class DeltalakeOrders implements OrdersTable.Restorable {
    private final String table;

    /** Creates a table. The options are a Python dictionary, which is empty for local disk. */
    public DeltalakeOrders(String location, String storageOptions) {
        table = "DeltaTable('%s', storage_options=%s)".formatted(location, storageOptions);
        Python.DELTALAKE.run("""
                DeltaTable.create('%s', ORDERS, storage_options=%s,
                                  configuration={'delta.logRetentionDuration': 'interval 0 seconds'})
                """, location, storageOptions);
    }

    @Override
    public void append(List<Order> orders) {
        Python.DELTALAKE.run("write_deltalake(%s, %s, mode='append')", table, Python.orders(orders));
    }

    @Override
    public void delete(Set<Long> ids) {
        String list = ids.stream().map(String::valueOf).collect(Collectors.joining(", "));
        Python.DELTALAKE.run("%s.delete('id IN (%s)')", table, list);
    }

    @Override
    public void merge(List<Order> orders) {
        Python.DELTALAKE.run("""
                merge = %s.merge(%s, 't.id = s.id', source_alias='s', target_alias='t')
                merge.when_matched_update_all().when_not_matched_insert_all().execute()
                """, table, Python.orders(orders));
    }

    @Override
    public void compact() {
        Python.DELTALAKE.run("%s.optimize.compact()", table);
    }

    @Override
    public void expire() {
        Python.DELTALAKE.run("""
                %1$s.vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)
                %1$s.create_checkpoint()
                %1$s.cleanup_metadata()
                """, table);
    }

    @Override
    public void rollBack(long version) {
        Python.DELTALAKE.run("%s.restore(%d)", table, version);
    }

    @Override
    public long version() {
        return Long.parseLong(Python.DELTALAKE.run("answer = %s.version()", table));
    }

    @Override
    public Map<String, List<Order>> files() {
        return Order.byFile(Python.DELTALAKE.run("""
                day = lambda dt: (dt - date(2023, 12, 31)).days if dt else 0
                answer = '\\n'.join(
                    f"{file.path}\\t{row['id']}\\t{day(row['dt'])}\\t{row['shop']}\\t{row['amount']}"
                    for file in %s.to_pyarrow_dataset().get_fragments() for row in file.to_table().to_pylist())
                """, table));
    }
}
