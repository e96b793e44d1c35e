package dev.galena.lake.tables;

import java.util.List;

/** Commits through the formats' Java libraries. */
class CommitsTest extends CommitsContract {
    static List<OrdersWriter> writers() {
        return List.of(OrdersWriter.ICEBERG_POSITION_DELETES, OrdersWriter.DELTA_KERNEL);
    }

    static List<OrdersWriter> restoringWriters() {
        return List.of(OrdersWriter.ICEBERG_POSITION_DELETES);
    }
}
