package dev.galena.bench.harness;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The smallest Java program that uses DuckDB. It is the baseline for the start-up time of {@code galena query}. */
public final class SelectOne {
    private SelectOne() {}

    public static void main(String[] arguments) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT 1")) {
            while (rows.next()) {
                System.out.println(rows.getInt(1));
            }
        }
    }
}
