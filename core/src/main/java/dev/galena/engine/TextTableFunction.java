package dev.galena.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.jspecify.annotations.Nullable;

/**
 * The table function that reads {@link TextTable}s. It finds them by connection each time a statement starts, so a
 * prepared statement can run again on other rows.
 */
final class TextTableFunction
        implements DuckDBTableFunction<TextTableFunction.Arguments, TextTableFunction.Scan, Object> {
    private final Map<Integer, List<TextTable>> tablesByConnection = new ConcurrentHashMap<>();
    private boolean registered;

    record Arguments(int connection, int index, int columns) {}

    /** A table, and how many of its rows have been read. */
    static final class Scan {
        private final TextTable table;
        private int position;

        Scan(TextTable table) {
            this.table = table;
        }
    }

    /** Registers the function when it is first needed, since most processes never use it. */
    synchronized void register(Connection root) throws SQLException {
        if (!registered) {
            try (var builder = DuckDBFunctions.tableFunction()) {
                builder.withName(TextTable.FUNCTION)
                        .withParameters(int.class, int.class, int.class)
                        .withFunction(this)
                        .register(root);
            }
            registered = true;
        }
    }

    void put(int connection, List<TextTable> tables) {
        tablesByConnection.put(connection, tables);
    }

    void remove(int connection) {
        tablesByConnection.remove(connection);
    }

    @Override
    public Arguments bind(DuckDBTableFunctionBindInfo info) {
        Arguments arguments = new Arguments(
                info.getParameter(0).getInt(),
                info.getParameter(1).getInt(),
                info.getParameter(2).getInt());
        for (int column = 0; column < arguments.columns(); column++) {
            info.addResultColumn("c" + column, String.class);
        }
        return arguments;
    }

    @Override
    public Scan init(DuckDBTableFunctionInitInfo info) {
        Arguments arguments = info.getBindData();
        info.setMaxThreads(1);
        return new Scan(Objects.requireNonNull(tablesByConnection.get(arguments.connection()))
                .get(arguments.index()));
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) {
        Scan scan = info.getInitData();
        List<IntFunction<@Nullable String>> columns = scan.table.columns();
        @Nullable String[] texts = new String[(int) Math.min(chunk.capacity(), scan.table.rows() - scan.position)];
        for (int column = 0; column < chunk.columnCount() && texts.length > 0; column++) {
            for (int i = 0; i < texts.length && column < columns.size(); i++) {
                texts[i] = columns.get(column).apply(scan.position + i);
            }
            chunk.vector(column).setStrings(0, texts);
        }
        scan.position += texts.length;
        return texts.length;
    }
}
