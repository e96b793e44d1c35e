package dev.galena.simulation;

/** The tables through which a cube or a query can read the files of the orders. */
enum OrdersTable {
    ORDERS("orders o"),
    /** A second table with the same path. */
    TWIN("same_orders o"),
    /** The orders and those of a shop. */
    UNION("all_orders o"),
    /** The orders as a joined table. Each has exactly one ticket, so the join gives the same rows. */
    JOINED("tickets t JOIN orders o ON t.order_id = o.id");

    final String from;

    OrdersTable(String from) {
        this.from = from;
    }

    boolean includes(String file) {
        return this == UNION || !file.startsWith(SimulatedSource.SHOP);
    }
}
