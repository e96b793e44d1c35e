package dev.galena.lake.testing;

import dev.galena.sql.Sql;
import dev.galena.testing.Oracle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.UUID;

/** A Parquet file of orders, with the field ids 1 to 4. */
record OrdersFile(Path path, List<Order> orders) {
    private static final Oracle DUCKDB = new Oracle("UTC");

    static OrdersFile write(Path folder, List<Order> orders) {
        return new OrdersFile(copy(folder, Order.select(orders), "{id: 1, dt: 2, shop: 3, amount: 4}"), orders);
    }

    /** Writes a query's rows to a new file in a folder. */
    static synchronized Path copy(Path folder, String select, String fieldIds) {
        try {
            Path file = Files.createDirectories(folder).resolve(UUID.randomUUID() + ".parquet");
            DUCKDB.execute("COPY (" + select + ") TO " + Sql.text(file.toString()) + " (FIELD_IDS " + fieldIds + ")");
            return file;
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    long bytes() {
        return path.toFile().length();
    }

    /** The dates that are not NULL, as days since 1970. */
    IntSummaryStatistics dates() {
        return orders.stream()
                .filter(order -> order.day() != Order.UNDATED)
                .mapToInt(order -> (int) Order.date(order.day()).toEpochDay())
                .summaryStatistics();
    }

    long undatedRows() {
        return orders.size() - dates().getCount();
    }
}
