package dev.galena.lake.testing;

import java.util.List;

/** A writer in Python, in an environment of its own. Names last from one piece of code to the next. */
public enum Python {
    PYICEBERG("pyiceberg", """
            from pyiceberg.catalog import load_catalog
            from pyiceberg.types import StringType
            """),
    DELTALAKE("deltalake", "from deltalake import DeltaTable, write_deltalake\n");

    private static final String COMMON = """
            import os, uuid
            from datetime import *
            from decimal import Decimal
            import pyarrow as pa, pyarrow.parquet as pq

            ORDERS = pa.schema([('id', pa.int64()), ('dt', pa.date32()), ('shop', pa.int32()), ('amount', pa.int64())])

            def orders(rows):
                dated = [(id, date(2023, 12, 31) + timedelta(day) if day else None, *rest) for id, day, *rest in rows]
                return pa.Table.from_pylist([dict(zip(ORDERS.names, row)) for row in dated], ORDERS)

            def export(rows, folder):
                os.makedirs(folder)
                pq.write_table(pa.table(rows), folder + '/rows.parquet')
            """;

    private final WriterProcess process;
    private final String imports;
    private boolean started;

    Python(String name, String imports) {
        this.imports = imports;
        String python = WriterProcess.installation(name).resolve("bin/python").toString();
        process = new WriterProcess(name, List.of(python, WriterProcess.program("statements.py")));
    }

    /** Runs code, formatted with these arguments, and returns what it assigns to {@code answer}. */
    public synchronized String run(String code, Object... arguments) {
        if (!started) {
            process.run(COMMON + imports);
            started = true;
        }
        return process.run(code.formatted(arguments));
    }

    /** An expression for an Arrow table of orders. */
    public static String orders(List<Order> orders) {
        return "orders("
                + orders.stream()
                        .map(order -> List.of(order.id(), order.day(), order.shop(), order.amount()))
                        .toList() + ")";
    }
}
