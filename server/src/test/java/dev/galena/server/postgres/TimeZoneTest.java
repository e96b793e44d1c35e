package dev.galena.server.postgres;

import static dev.galena.server.postgres.PostgresFixture.run;
import static dev.galena.server.postgres.PostgresFixture.sqlStateOf;
import static dev.galena.server.postgres.PostgresFixture.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ReferencePostgres;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.util.PGobject;

/** The session's time zone, compared with a real PostgreSQL's. */
@ExtendWith(PostgresFixture.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TimeZoneTest {
    private static final String INSTANTS =
            "SELECT TIMESTAMPTZ '2024-01-15 00:00Z' AS winter, ARRAY[TIMESTAMPTZ '2024-07-01 00:00Z'] AS summer";

    private ConnectionPair pair;

    @BeforeAll
    void connect(PostgresFixture postgres) throws SQLException {
        pair = ConnectionPair.open(postgres);
    }

    @AfterAll
    void disconnect() throws SQLException {
        if (pair != null) {
            pair.close();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'asia/calcutta'",
                "utc",
                "\"Asia/Tokyo\"",
                "E'America/Lima'",
                "'zulu'",
                "'EST'",
                "'est5edt'",
                "'CET'",
                "'Etc/GMT+8'",
                "8",
                "-8",
                "+8",
                "0",
                "5.5",
                "-3.51",
                "1e1",
                "'-08'",
                "'+08:00'",
                "'-08:30'",
                "'8:00'",
                "'utc-8'",
                "'UTC+8:5'",
                "'GMT+05:30'",
                "'GMT+0'",
                "'foo3'",
                "'<+08>-8'",
                "INTERVAL '-08:30' HOUR TO MINUTE",
                "INTERVAL '8' HOUR",
                "INTERVAL '8:30' HOUR",
                "INTERVAL '90' HOUR TO MINUTE",
                "INTERVAL '8'",
                "INTERVAL '1.5 hours'",
                "INTERVAL '2 hours 30 min'",
                "'interval ''2 hours'''",
                "LOCAL",
                "DEFAULT",
                "'Z'",
                "'PST'",
                "'local'",
                "''",
                "'+0800'",
                "'UTC+8:60'",
                "200",
                "INTERVAL '1 day'",
                "'Mars/Olympus'"
            })
    void readsAZoneAsPostgresDoes(String zone) throws SQLException {
        pair.assertSame("SET TIME ZONE 'Europe/Oslo'");
        pair.assertSame("SET TIME ZONE " + zone);
        assertSameZone();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'CET-1CEST'", "'UTC+19'", "20"})
    void refusesAZoneThatJavaCannotExpress(String zone) {
        assertThat(sqlStateOf(() -> run(pair.galena(), "SET TIME ZONE " + zone)))
                .isEqualTo("22023");
    }

    @Test
    void followsTransactions() throws SQLException {
        for (String sql : List.of(
                "SET timezone TO -3",
                "BEGIN",
                "SET LOCAL TIME ZONE 'Asia/Tokyo'",
                "SAVEPOINT a",
                "SET TIME ZONE 2",
                "ROLLBACK TO a",
                "COMMIT",
                "BEGIN",
                "SET TIME ZONE 'UTC'",
                "SET LOCAL TIME ZONE DEFAULT",
                "COMMIT",
                "BEGIN",
                "SELECT set_config('TIMEZONE', 'europe/paris', false) AS zone",
                "ROLLBACK",
                "SELECT set_config('timezone', '4', true)",
                "SELECT pg_catalog.set_config('timezone', '4', false)",
                "SELECT set_config('timezone', 'nowhere', false)",
                "SELECT set_config('nothing', '1', false)",
                "SELECT set_config('timezone', NULL, false)",
                "SET TIME ZONE 1",
                "RESET TIME ZONE",
                "SET TIME ZONE 1",
                "RESET ALL")) {
            pair.assertSame(sql);
            assertSameZone();
        }
    }

    private void assertSameZone() throws SQLException {
        pair.assertSameRows("SHOW TIME ZONE");
        pair.assertSameRows(INSTANTS);
        assertThat(pair.galena().unwrap(PGConnection.class).getParameterStatus("TimeZone"))
                .isEqualTo(pair.reference().unwrap(PGConnection.class).getParameterStatus("TimeZone"));
    }

    @ParameterizedTest
    @CsvSource({"asia/tokyo, ''", "UTC+3, -c TimeZone=UTC", "'', --timezone=-3.5"})
    void takesTheZoneOfTheStartupMessage(String zone, String options, PostgresFixture postgres) throws IOException {
        ClientProgram psql = ClientProgram.in(Path.of("/usr/bin"), "psql");
        Map<String, String> environment = Map.of("PGTZ", zone.isEmpty() ? "default" : zone, "PGOPTIONS", options);
        String script = "SHOW timezone; SET TIME ZONE 1; RESET timezone; " + INSTANTS;
        assertThat(psql.run(postgres.port(), environment, script, "-XAw"))
                .contains("winter")
                .isEqualTo(psql.run(ReferencePostgres.shared().port(), environment, script, "-XAw"));
    }

    @Test
    void startsInTheModelsZoneAndRefusesAnUnknownOne(PostgresFixture postgres) throws IOException {
        try (RawClient plain = RawClient.loggedIn(postgres.port());
                RawClient lost = new RawClient(postgres.port())) {
            assertThat(plain.query("SHOW timezone")).contains("D:" + PostgresFixture.ZONE);
            assertThat(lost.sendStartup(RawClient.VERSION, "user", "admin", "TimeZone", "Mars/Olympus", "")
                            .logIn(PostgresFixture.PASSWORD))
                    .contains("E:22023");
        }
    }

    /** The second time occurs twice in that zone, and the third never. */
    @ParameterizedTest
    @ValueSource(strings = {"2024-01-15 12:00", "2024-11-03 01:30", "2024-03-10 02:30", "2024-01-15 12:00+01"})
    void readsAParameterInTheZone(String time) throws SQLException {
        pair.assertSame("SET TIME ZONE 'America/New_York'");
        List<List<List<String>>> answers = new ArrayList<>();
        for (Connection connection : List.of(pair.galena(), pair.reference())) {
            try (PreparedStatement echo = connection.prepareStatement("SELECT ?, ?")) {
                echo.setObject(1, typed("timestamptz", time));
                echo.setObject(2, typed("_timestamptz", "{\"" + time + "\"}"));
                answers.add(Shop.texts(echo.executeQuery()));
            }
        }
        assertThat(answers.get(0)).isEqualTo(answers.get(1));
    }

    private static PGobject typed(String type, String text) throws SQLException {
        PGobject value = new PGobject();
        value.setType(type);
        value.setValue(text);
        return value;
    }

    @Test
    void writesTheInstantsOfAStructInTheZone() throws SQLException {
        pair.assertSame("SET TIME ZONE -3");
        assertThat(value(pair.galena(), "SELECT {'at': TIMESTAMPTZ '2024-01-15 00:00Z'}"))
                .contains("2024-01-14", "21:00");
    }
}
