package dev.galena.lake.tables;

import dev.galena.lake.testing.DeltaKernelOrders;
import dev.galena.lake.testing.DeltalakeOrders;
import dev.galena.lake.testing.IcebergCoreOrders;
import dev.galena.lake.testing.IcebergCoreOrders.Deletes;
import dev.galena.lake.testing.OrdersTable;
import dev.galena.lake.testing.Spark;
import dev.galena.lake.testing.SparkOrders;
import java.nio.file.Path;

/** The ways to write a table of orders. The first four need no other program. */
enum OrdersWriter {
    ICEBERG_COPY_ON_WRITE,
    ICEBERG_POSITION_DELETES,
    ICEBERG_EQUALITY_DELETES,
    DELTA_KERNEL,
    DELTALAKE,
    SPARK_ICEBERG_POSITION_DELETES,
    SPARK_ICEBERG_DELETION_VECTORS,
    SPARK_DELTA_DELETION_VECTORS;

    static final String MERGE_ON_READ = "'write.delete.mode' = 'merge-on-read',"
            + " 'write.update.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read'";

    OrdersTable create(Path folder) {
        return switch (this) {
            case ICEBERG_COPY_ON_WRITE -> IcebergCoreOrders.create(folder, Deletes.COPY_ON_WRITE);
            case ICEBERG_POSITION_DELETES -> IcebergCoreOrders.create(folder, Deletes.POSITION);
            case ICEBERG_EQUALITY_DELETES -> IcebergCoreOrders.create(folder, Deletes.EQUALITY);
            case DELTA_KERNEL -> DeltaKernelOrders.create(folder);
            case DELTALAKE -> new DeltalakeOrders(folder.toString(), "{}");
            case SPARK_ICEBERG_POSITION_DELETES ->
                SparkOrders.iceberg(Spark.iceberg(folder), "TBLPROPERTIES (" + MERGE_ON_READ + ")");
            case SPARK_ICEBERG_DELETION_VECTORS ->
                SparkOrders.iceberg(
                        Spark.iceberg(folder), "TBLPROPERTIES ('format-version' = '3', " + MERGE_ON_READ + ")");
            case SPARK_DELTA_DELETION_VECTORS ->
                SparkOrders.delta(folder, "TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')");
        };
    }

    /** Whether the commit of a delete always says that it changes no other rows. */
    boolean marksDeletes() {
        return this != ICEBERG_COPY_ON_WRITE && this != DELTA_KERNEL;
    }

    /** Spark takes a second or more for each commit. */
    boolean usesSpark() {
        return name().startsWith("SPARK");
    }

    /** How {@code history} names a version. */
    String cause(long version) {
        return (name().contains("ICEBERG") ? "snapshot " : "version ") + version;
    }
}
