package dev.galena.bench.harness;

import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.LongStream;
import org.duckdb.DuckDBConnection;

/** Plain DuckDB with its default settings, through its own driver: the peer, and the writer of data. */
public final class PlainDuckDb implements AutoCloseable {
    private final DuckDBConnection connection;

    /** A new database in memory. */
    public PlainDuckDb() {
        this("");
    }

    public PlainDuckDb(Path file) {
        this(file.toString());
    }

    private PlainDuckDb(String location) {
        try {
            connection = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:" + location);
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
    }

    public DuckDBConnection connection() {
        return connection;
    }

    public PlainDuckDb execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
            return this;
        } catch (SQLException fault) {
            throw new IllegalStateException(sql, fault);
        }
    }

    public PlainDuckDb copy(String query, Path file) {
        return execute("COPY (" + query + ") TO " + Sql.text(file.toString()) + " (FORMAT parquet)");
    }

    public ComparableResult query(String sql) {
        return ComparableResult.of(connection, sql);
    }

    /** A query's one column of integers, without an object for each row. */
    public long[] longs(String sql) {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            LongStream.Builder values = LongStream.builder();
            while (rows.next()) {
                values.add(rows.getLong(1));
            }
            return values.build().toArray();
        } catch (SQLException fault) {
            throw new IllegalStateException(sql, fault);
        }
    }

    /** The SQL that reads a table of {@code dt=} folders. */
    public static String partitions(Path table) {
        String folder = Sql.file(table);
        return "read_parquet(" + folder + " || '/*/*.parquet', hive_partitioning = true)";
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
    }
}
