package dev.galena.engine;

import dev.galena.sql.SqlType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a query, as plain Java values. */
public final class Cursor implements AutoCloseable {
    private final Statement statement;
    private final boolean ownsStatement;
    private final ResultSet rows;
    private final List<SqlType> types = new ArrayList<>();
    private final JdbcValues values;

    /** Runs a statement. */
    interface Execution {
        ResultSet run() throws SQLException;
    }

    Cursor(Statement statement, Execution execution, boolean ownsStatement, ZoneId zone, Cancellation cancellation)
            throws SQLException {
        this.statement = statement;
        this.ownsStatement = ownsStatement;
        values = new JdbcValues(zone);
        try {
            cancellation.register(statement);
            rows = execution.run();
        } catch (SQLException | RuntimeException fault) {
            if (ownsStatement) {
                statement.close();
            }
            throw fault;
        } finally {
            cancellation.unregister(statement);
        }
        Session.fields(rows.getMetaData()).forEach(field -> types.add(field.type()));
    }

    public List<SqlType> types() {
        return Collections.unmodifiableList(types);
    }

    /** Returns the next {@code limit} rows, or fewer at the end. */
    public List<List<@Nullable Object>> fetch(int limit) {
        List<List<@Nullable Object>> batch = new ArrayList<>();
        try {
            while (batch.size() < limit && rows.next()) {
                List<@Nullable Object> row = new ArrayList<>(types.size());
                for (int column = 1; column <= types.size(); column++) {
                    row.add(values.read(rows, column, types.get(column - 1)));
                }
                batch.add(Collections.unmodifiableList(row));
            }
        } catch (SQLException fault) {
            throw DuckDbErrors.translate(fault);
        }
        return batch;
    }

    @Override
    public void close() {
        try {
            rows.close();
            if (ownsStatement) {
                statement.close();
            }
        } catch (SQLException fault) {
            throw DuckDbErrors.translate(fault);
        }
    }
}
