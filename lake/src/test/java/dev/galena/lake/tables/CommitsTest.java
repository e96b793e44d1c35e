package dev.galena.lake.tables;

import java.util.List;

/** Commits through the formats' Java libraries. */
class CommitsTest extends CommitsContract {
    static final List<OrdersWriter> WRITERS = List.of(OrdersWriter.ICEBERG_POSITION_DELETES, OrdersWriter.DELTA_KERNEL);

    @Override
    List<OrdersWriter> writers() {
        return WRITERS;
    }
}
