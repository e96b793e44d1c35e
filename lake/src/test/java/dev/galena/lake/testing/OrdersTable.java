package dev.galena.lake.testing;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** An Iceberg or Delta table of {@link Order}s. A change is one commit. */
public interface OrdersTable {
    void append(List<Order> orders);

    /** Deletes the orders that have these ids. At least one must exist. */
    void delete(Set<Long> ids);

    /** Replaces the orders that have these orders' ids, and adds the others. */
    void merge(List<Order> orders);

    /** Rewrites the rows into fewer files, in a commit that says that no row has changed. */
    void compact();

    /** Removes every version but the current one, and the files that only they need. */
    void expire();

    /** The id of the current Iceberg snapshot, or the current Delta version. */
    long version();

    /** The rows that are not deleted, by their data file. */
    Map<String, List<Order>> files();

    default List<Order> rows() {
        return files().values().stream().flatMap(List::stream).toList();
    }

    /** A table whose writer can go back to an earlier version. */
    interface Restorable extends OrdersTable {
        void rollBack(long version);
    }
}
