package dev.galena.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ReferencePostgres;
import dev.galena.server.testing.Shop;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A connection to Galena, and one to a real PostgreSQL with the same rows. */
record ConnectionPair(Connection galena, Connection reference) implements AutoCloseable {

    static ConnectionPair open(PostgresFixture postgres) throws SQLException {
        ReferencePostgres reference = ReferencePostgres.shared();
        reference.load("galena", postgres.shop());
        return new ConnectionPair(postgres.connect(""), reference.connect("galena", ""));
    }

    /** Asserts that a statement gives both the same column names and rows, or the same SQLSTATE, and returns that. */
    List<List<String>> assertSame(String sql) {
        List<List<String>> expected = outcome(reference, sql);
        assertThat(outcome(galena, sql)).as(sql).isEqualTo(expected);
        return expected;
    }

    /** Like {@link #assertSame}, for a query that must succeed. */
    List<List<String>> assertSameRows(String sql) throws SQLException {
        assertThat(PostgresFixture.rows(galena, sql)).as(sql).isEqualTo(PostgresFixture.rows(reference, sql));
        List<List<String>> outcome = assertSame(sql);
        return outcome.subList(1, outcome.size());
    }

    private static List<List<String>> outcome(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            List<List<String>> lines = new ArrayList<>();
            if (statement.execute(sql)) {
                ResultSetMetaData columns = statement.getResultSet().getMetaData();
                List<String> names = new ArrayList<>();
                for (int column = 1; column <= columns.getColumnCount(); column++) {
                    names.add(columns.getColumnLabel(column));
                }
                lines.add(names);
                lines.addAll(Shop.texts(statement.getResultSet()));
            }
            return lines;
        } catch (SQLException fault) {
            return List.of(List.of(fault.getSQLState()));
        }
    }

    @Override
    public void close() throws SQLException {
        try (reference) {
            galena.close();
        }
    }
}
