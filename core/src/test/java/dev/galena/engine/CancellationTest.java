package dev.galena.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CancellationTest {
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void reachesAStatementThatWasAboutToStart() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            Cancellation cancellation = new Cancellation();
            cancellation.register(statement);
            cancellation.cancel();
            assertThatThrownBy(() -> statement.execute("SELECT sum(hash(i)) FROM range(100000000000000) t(i)"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            fault -> assertThat(DuckDbErrors.translate(fault)).hasMessage("Cancelled."));
            cancellation.unregister(statement);
        }
    }
}
