package dev.galena.server.postgres.meaning;

import dev.galena.server.Server;
import dev.galena.server.ServerOptions;
import dev.galena.server.testing.ReferencePostgres;
import dev.galena.server.testing.ServerFixture;
import dev.galena.sql.Sql;
import dev.galena.testing.Project;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Galena's PostgreSQL port and a real PostgreSQL, which hold the same rows. */
final class TwoServers implements AutoCloseable {
    static final String MODEL_ZONE = "America/New_York";
    private static final String MODEL = """
            zone: America/New_York
            tables:
              facts: {path: facts.parquet}
              kinds: {path: kinds.parquet}
            cubes:
              sales:
                from: facts x LEFT JOIN kinds y ON x.k = y.k
                time: x.tz
                dimensions: [x.k, x.sm, x.flag, x.d, y.label, x.i / 2 AS half]
                measures:
                  row_count: count(*)
                  units: sum(x.i)
                  bigs: sum(x.b)
                  amount: sum(x.n)
                  floats: sum(x.f)
                  halves: sum(x.i / 2)
                  texts: count(DISTINCT x.s)
                  least: min(x.n)
            """;
    private static final String COLUMNS =
            "id integer, tz timestamptz, ts timestamp, d date, k text, s text, sm smallint,"
                    + " i integer, b bigint, n decimal(12,2), r real, f float8, flag boolean";
    /** Around changes of clocks in New York, Havana and Adelaide, and the ends of a month and a year. */
    private static final List<String> INSTANTS = List.of(
            "2024-03-10T06:30:00Z",
            "2024-11-03T05:30:00Z",
            "2024-11-03T04:30:00Z",
            "2024-11-02T05:30:00Z",
            "2024-04-06T16:00:00Z",
            "2024-02-29T23:00:00Z",
            "2024-01-31T12:00:00Z",
            "2024-12-31T05:00:00Z",
            "2023-01-01T00:00:00Z",
            "2024-07-04T15:00:00Z");

    private final Server server;
    private final Connection postgres;
    private final Connection galena;

    /** Skips the calling test where PostgreSQL is missing, unless this is CI. */
    TwoServers(Path folder) throws Exception {
        ReferencePostgres reference = ReferencePostgres.shared();
        String facts = rows(COLUMNS, facts());
        String kinds = rows(
                "k text, label text, weight integer",
                List.of(
                        List.of("app", "Online", "3"),
                        List.of("web", "Online", "2"),
                        List.of("Store 1", "Offline", "null"),
                        List.of("gone", "null", "0")));
        try (Project project = new Project(folder, MODEL_ZONE)) {
            project.model(MODEL)
                    .write("facts.parquet", facts)
                    .write("kinds.parquet", kinds)
                    .sync();
        }
        postgres = reference.connect("meaning", "prepareThreshold=0");
        run(postgres, "CREATE TABLE facts AS " + facts + "; CREATE TABLE kinds AS " + kinds + "; SET jit = off");
        server = Server.start(folder, ServerOptions.local(ServerFixture.PASSWORD, line -> {}));
        galena = DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + server.postgresPort() + "/galena?prepareThreshold=0",
                "admin",
                ServerFixture.PASSWORD);
        setZone(MODEL_ZONE);
    }

    private static List<List<String>> facts() {
        Random random = new Random(1);
        List<List<String>> rows = new ArrayList<>();
        for (int id = 1; id <= 40; id++) {
            Instant instant = Instant.parse(INSTANTS.get(id % INSTANTS.size()))
                    .plus(random.nextInt(3), ChronoUnit.HOURS)
                    .plus(random.nextBoolean() ? 0 : random.nextInt(1_000_000_000), ChronoUnit.MICROS);
            LocalDateTime local = LocalDateTime.ofInstant(
                            Instant.parse(pick(random, INSTANTS.toArray(String[]::new))), ZoneOffset.ofHours(-4))
                    .plusNanos(random.nextInt(3) * 1_500_000_000L);
            List<String> row = new ArrayList<>(List.of(
                    String.valueOf(id),
                    instant.toString(),
                    DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local),
                    local.toLocalDate().minusDays(random.nextInt(2)).toString(),
                    pick(random, "app", "web", "Store 1", "a_b"),
                    pick(
                            random,
                            "",
                            " padded ",
                            "a_b",
                            "axb",
                            "50%",
                            "Straße",
                            "éclair o'neil",
                            "a,b,,c",
                            "back\\slash",
                            "two\nlines",
                            "HELLO wORLD-2x",
                            "\u00a0城市",
                            "12",
                            "abcabc"),
                    pick(random, "0", "1", "2", "-3", "7", "300"),
                    String.valueOf(random.nextBoolean() ? random.nextInt(20) - 5 : random.nextInt(20_000) - 5_000),
                    String.valueOf(
                            random.nextInt(4) == 0 ? 3_000_000_000L + random.nextInt(100) : random.nextInt(1000) - 200),
                    BigDecimal.valueOf(
                                    random.nextBoolean()
                                            ? (random.nextInt(40) - 10) * 25L
                                            : random.nextInt(200_000) - 50_000,
                                    2)
                            .toString(),
                    pick(random, "0.1", "2.5", "-1.25", "1000.7", "3"),
                    pick(random, "0", "0.1", "2.5", "-3.5", "1234.5678", "0.00001", "2.675", "17"),
                    pick(random, "true", "false")));
            for (int column = 1; column < row.size(); column++) {
                row.set(column, random.nextInt(10) == 0 ? "null" : row.get(column));
            }
            rows.add(row);
        }
        return rows;
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** A query that both systems read alike. */
    private static String rows(String columns, List<List<String>> rows) {
        List<String[]> fields =
                Stream.of(columns.split(", ")).map(column -> column.split(" ")).toList();
        return "SELECT " + Sql.list(fields, field -> "CAST(" + field[0] + " AS " + field[1] + ") AS " + field[0])
                + " FROM (VALUES "
                + Sql.list(
                        rows,
                        row -> "(" + Sql.list(row, value -> value.equals("null") ? "NULL" : Sql.text(value)) + ")")
                + ") v(" + Sql.list(fields, field -> field[0]) + ")";
    }

    private static void run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    void setZone(String zone) throws SQLException {
        run(postgres, "SET TIME ZONE '" + zone + "'");
        run(galena, "SET TIME ZONE '" + zone + "'");
    }

    Outcome postgres(String sql, Object... parameters) {
        return Outcome.of(postgres, sql, parameters);
    }

    Outcome galena(String sql, Object... parameters) {
        return Outcome.of(galena, sql, parameters);
    }

    List<String> describeOnPostgres(String sql) throws SQLException {
        return describe(postgres, sql);
    }

    List<String> describeOnGalena(String sql) throws SQLException {
        return describe(galena, sql);
    }

    /** The types of a statement's parameters, and then those of its columns. */
    private static List<String> describe(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            List<String> types = new ArrayList<>();
            ParameterMetaData parameters = statement.getParameterMetaData();
            for (int i = 1; i <= parameters.getParameterCount(); i++) {
                types.add(parameters.getParameterTypeName(i));
            }
            ResultSetMetaData columns = statement.getMetaData();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                types.add(columns.getColumnTypeName(i));
            }
            return types;
        }
    }

    String route(String sql) {
        Outcome plan = galena("EXPLAIN " + sql);
        return plan.failed() ? plan.error() : Sql.list(plan.rows(), row -> row.get(0));
    }

    /** The statements that were answered from cubes so far. */
    long hits() {
        return server.meters().find("galena.queries").tag("route", "cube").timers().stream()
                .mapToLong(timer -> timer.count())
                .sum();
    }

    @Override
    public void close() throws SQLException {
        try (server;
                postgres) {
            galena.close();
        }
    }
}
