package dev.galena.lake.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A table of orders that Spark writes and reads. */
public abstract sealed class SparkOrders implements OrdersTable.Restorable {
    public static final String COLUMNS = "(id BIGINT, dt DATE, shop INT, amount BIGINT)";

    final String name;
    private final String fileColumn;

    private SparkOrders(String name, String format, String clauses, String fileColumn) {
        this.name = name;
        this.fileColumn = fileColumn;
        Spark.sql("CREATE TABLE " + name + " " + COLUMNS + " USING " + format + " " + clauses);
    }

    /** Creates a table by its name in Spark, with clauses such as PARTITIONED BY and TBLPROPERTIES. */
    public static SparkOrders iceberg(String name, String clauses) {
        return new Iceberg(name, clauses);
    }

    public static SparkOrders delta(Path folder, String clauses) {
        return new Delta(Spark.delta(folder), clauses);
    }

    /** The table's name in Spark. */
    public String name() {
        return name;
    }

    @Override
    public void append(List<Order> orders) {
        Spark.sql("INSERT INTO " + name + " (id, dt, shop, amount) " + Order.select(orders));
    }

    @Override
    public void delete(Set<Long> ids) {
        String list = ids.stream().map(String::valueOf).collect(Collectors.joining(", "));
        Spark.sql("DELETE FROM " + name + " WHERE id IN (" + list + ")");
    }

    @Override
    public void merge(List<Order> orders) {
        Spark.sql("MERGE INTO " + name + " t USING (" + Order.select(orders) + ") s ON t.id = s.id"
                + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    }

    @Override
    public Map<String, List<Order>> files() {
        return Order.byFile(Spark.sql("SELECT " + fileColumn
                + ", id, coalesce(datediff(dt, DATE '2023-12-31'), 0), shop, amount FROM " + name));
    }

    private static final class Iceberg extends SparkOrders {
        Iceberg(String name, String clauses) {
            super(name, "iceberg", clauses, "_file");
        }

        @Override
        public void compact() {
            Spark.call("rewrite_data_files", name, "options => map('rewrite-all', 'true')");
        }

        @Override
        public void expire() {
            Spark.call("expire_snapshots", name, "older_than => TIMESTAMP '2200-01-01'", "retain_last => 1");
        }

        @Override
        public void rollBack(long version) {
            Spark.call("set_current_snapshot", name, "snapshot_id => " + version);
        }

        @Override
        public long version() {
            return Long.parseLong(Spark.sql("SELECT snapshot_id FROM " + name + ".refs WHERE name = 'main'"));
        }
    }

    private static final class Delta extends SparkOrders {
        Delta(String name, String clauses) {
            super(name, "delta", clauses, "_metadata.file_path");
        }

        @Override
        public void compact() {
            Spark.sql("OPTIMIZE " + name);
        }

        /** Leaves the log, which Spark cleans up only of entries that are a day old. */
        @Override
        public void expire() {
            Spark.sql("VACUUM " + name + " RETAIN 0 HOURS");
        }

        @Override
        public void rollBack(long version) {
            Spark.sql("RESTORE TABLE " + name + " TO VERSION AS OF " + version);
        }

        @Override
        public long version() {
            return Long.parseLong(
                    Spark.sql("DESCRIBE HISTORY " + name + " LIMIT 1").split("\t")[0]);
        }
    }
}
