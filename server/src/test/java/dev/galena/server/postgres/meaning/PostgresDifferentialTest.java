package dev.galena.server.postgres.meaning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.sql.Sql;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Sends the same statements to Galena and to a real PostgreSQL. {@code -Dgalena.postgres.statements=N} and {@code
 * -Dgalena.postgres.seed=N} generate more, or others.
 */
@Tag("slow")
class PostgresDifferentialTest {
    private static final List<String> ZONES = List.of(
            TwoServers.MODEL_ZONE,
            "UTC",
            TwoServers.MODEL_ZONE,
            "Asia/Kolkata",
            "America/Havana",
            TwoServers.MODEL_ZONE,
            "Australia/Adelaide",
            "America/Toronto",
            "UTC+3:30");

    private static TwoServers servers;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        servers = new TwoServers(folder);
    }

    @AfterAll
    static void stop() throws SQLException {
        if (servers != null) {
            servers.close();
        }
    }

    @BeforeEach
    void useTheModelsZone() throws SQLException {
        servers.setZone(TwoServers.MODEL_ZONE);
    }

    @Test
    void generatedStatementsGetPostgresAnswersOrAreRefused() throws Exception {
        int count = Integer.getInteger("galena.postgres.statements", 360);
        StatementGenerator generator = new StatementGenerator(Long.getLong("galena.postgres.seed", 1));
        List<String> differences = new ArrayList<>();
        Map<String, Integer> refusals = new TreeMap<>();
        int answered = 0;
        int invalid = 0;
        long hitsBefore = servers.hits();
        String zone = "";
        for (int i = 0; i < count; i++) {
            if (i % 20 == 0) {
                zone = ZONES.get(i / 20 % ZONES.size());
                servers.setZone(zone);
            }
            String sql = generator.next();
            Outcome expected = servers.postgres(sql);
            Outcome actual = servers.galena(sql);
            String difference = "";
            if (actual.state().startsWith("XX") || actual.state().startsWith("08")) {
                difference = actual.error();
            } else if (expected.failed()) {
                invalid++;
                difference = actual.failed() || !expected.state().startsWith("22")
                        ? ""
                        : "an answer instead of " + expected.error();
            } else if (actual.failed()) {
                refusals.merge(actual.error().replaceAll("(?s)\n.*|\".*?\"|'.*?'|\\d+", "_"), 1, Integer::sum);
            } else {
                answered++;
                difference = actual.differenceFrom(expected);
            }
            if (!difference.isEmpty()) {
                differences.add(zone + ": " + sql + "\n    " + difference + "\n");
            }
        }
        int refused = count - answered - invalid;
        System.out.printf(
                "%d statements: %d answered (%d from the cube), %d refused, %d fail in PostgreSQL, %d differ%n",
                count, answered, servers.hits() - hitsBefore, refused, invalid, differences.size());
        if (System.getProperty("galena.postgres.statements") != null) {
            refusals.forEach((error, times) -> System.out.println(times + " " + error));
            differences.forEach(System.out::print);
        }
        assertThat(differences).isEmpty();
        assertThat(refused).as(refusals.toString()).isLessThan(answered / 10);
        assertThat(servers.hits() - hitsBefore).isGreaterThan(answered / 8);
    }

    /** Each line of {@code statements.txt} starts with what must happen to it. */
    @Test
    void writtenStatementsGetPostgresAnswers() throws Exception {
        List<String> faults = new ArrayList<>();
        for (String line : StatementGenerator.lines("statements.txt")) {
            String[] parts = line.split(" +", 2);
            if (parts[0].equals("zone")) {
                servers.setZone(parts[1]);
                continue;
            }
            String fault = check(parts[0], parts[1]);
            if (!fault.isEmpty()) {
                faults.add(line + "\n    " + fault + "\n");
            }
        }
        assertThat(String.join("", faults)).isEmpty();
    }

    private static String check(String wanted, String statement) {
        // After "<=>" comes PostgreSQL's way to write what only Galena has.
        String[] spellings = statement.split(" <=> ");
        String sql = spellings[0];
        Outcome expected = servers.postgres(spellings[spellings.length - 1]);
        Outcome actual = servers.galena(sql);
        if (expected.failed() != wanted.equals("fails")) {
            return "PostgreSQL: " + expected;
        }
        if (wanted.matches("fails|refused")) {
            return actual.state()
                            .matches(
                                    wanted.equals("fails")
                                            ? expected.state().substring(0, 2) + "..."
                                            : "0A000|42883|42601|22000")
                    ? ""
                    : actual.toString();
        }
        if (actual.failed() || !actual.differenceFrom(expected).isEmpty()) {
            return actual.failed() ? actual.error() : actual.differenceFrom(expected);
        }
        return wanted.equals("same") || servers.route(sql).startsWith("Route: " + wanted) ? "" : servers.route(sql);
    }

    /** From the third time on, a statement's plan is reused with other literals. */
    @Test
    void aReusedPlanKeepsTheMeaningOfItsNewLiterals() throws Exception {
        Map<String, List<String>> literals = Map.of(
                "k LIKE %s", List.of("'a%'", "'w%'", "'_pp'", "'a\\_b'"),
                "k SIMILAR TO %s", List.of("'a%'", "'w%'", "'app'", "'(app|web)'"),
                "14 / nullif(sm, %s) > 1.5", List.of("0", "0", "0", "7"),
                "sm / %s > 0.4", List.of("2.0", "3.0", "7.0", "0.0"),
                "sm = %s", List.of("'1'", "'2'", "'7'", "'1.5'"),
                "d >= %s", List.of("'2024-03-01'", "'2024-04-01'", "'2024-11-03'", "'20240301'"),
                "d < %s", List.of("'2024-03-01'", "'2024-04-01'", "'2024-11-03'", "'01/02/25'"),
                "tz >= %s", List.of("'2024-03-10'", "'2024-11-03'", "'2024-01-31'", "'2024-11-03 00:00+00'"),
                "substr(k, %s) = 'app'", List.of("1", "2", "3", "0"));
        for (String zone : List.of(TwoServers.MODEL_ZONE, "Asia/Tokyo")) {
            servers.setZone(zone);
            literals.forEach((condition, values) -> values.forEach(value -> {
                String sql = "SELECT count(*) FROM facts WHERE " + condition.formatted(value);
                Outcome actual = servers.galena(sql);
                assertThat(actual.rows())
                        .as(sql + " " + actual.error())
                        .isEqualTo(
                                value.equals("'01/02/25'")
                                        ? List.of()
                                        : servers.postgres(sql).rows());
            }));
        }
    }

    @Test
    void parametersHaveTheirTypes() {
        String sql =
                "SELECT sum(i) / ?, ?, round(avg(n), ?), count(*) FILTER (WHERE k LIKE ?), to_char(max(d), ?) FROM facts WHERE k = ANY(?) AND d > ?";
        for (Object divisor : List.of(7, 7L, 7.0, 7f, new BigDecimal("7"), new BigDecimal("7.5"), 7, 7)) {
            Object[] values = {
                divisor, divisor, 1, "a\\_%", "DD Mon", new String[] {"app", "a_b"}, LocalDate.of(2024, 1, 1)
            };
            Outcome actual = servers.galena(sql, values);
            assertThat(actual.error() + actual.differenceFrom(servers.postgres(sql, values)))
                    .as("%s", divisor)
                    .isEmpty();
        }
    }

    /** A client such as asyncpg asks for the types before it has the values that the translation depends on. */
    @Test
    void aStatementIsDescribedWithoutItsConstants() throws SQLException {
        for (String sql : List.of(
                "SELECT date_trunc(?::text, tz), to_char(d, ?), percentile_cont(?) WITHIN GROUP (ORDER BY n) FROM facts GROUP BY 1, 2",
                "SELECT ?, substring(k FROM ?), CASE WHEN i > ? THEN ? END FROM facts WHERE k ~ ? AND k LIKE ANY (?)")) {
            assertThat(servers.describeOnGalena(sql)).as(sql).isEqualTo(servers.describeOnPostgres(sql));
        }
    }

    @Test
    void longListsAreAnsweredAndExponentialGrowthIsRefused() {
        String numbers = Sql.list(IntStream.range(0, 5_000).boxed().toList(), i -> "(" + i + "." + i % 4 + ")");
        for (String sql : List.of(
                "SELECT sum(v) / 2 FROM (VALUES " + numbers + ") t(v)",
                "SELECT count(*) FROM facts WHERE n IN (" + numbers + ")")) {
            Outcome actual = servers.galena(sql);
            assertThat(actual.error() + actual.differenceFrom(servers.postgres(sql)))
                    .isEmpty();
        }
        for (String call : List.of(
                "initcap(%s)",
                "overlay(%s PLACING 'a' FROM sm)",
                "%s::float::text",
                "to_char(%s::date, 'Q Month')",
                "(%s::timestamptz + sm * interval '1 day')::text",
                "(SELECT round(avg(%s::int))::text FROM kinds)")) {
            String nested = "s";
            for (int depth = 0; depth < 20; depth++) {
                nested = call.formatted(nested);
            }
            assertThat(servers.galena("SELECT " + nested + " FROM facts").state())
                    .as(call)
                    .isEqualTo("54000");
        }
    }

    /** A function that both systems have could otherwise keep DuckDB's meaning unnoticed. */
    @Test
    void everySharedFunctionHasARule() throws Exception {
        Set<String> ruled = new HashSet<>(List.of("like_escape"));
        try (InputStream text = Galena.class.getResourceAsStream("query/postgres/functions.txt")) {
            new String(text.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#") && line.contains("("))
                    .forEach(line -> ruled.addAll(
                            List.of(line.substring(0, line.indexOf('(')).split(" "))));
        }
        List<String> postgres =
                servers
                        .postgres("SELECT DISTINCT proname FROM pg_proc WHERE proname !~ '^(pg|has|inet)_'")
                        .rows()
                        .stream()
                        .map(row -> row.get(0))
                        .toList();
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                java.sql.Statement statement = duckDb.createStatement()) {
            List<String> shared = dev.galena.server.testing.Shop.texts(
                            statement.executeQuery("SELECT DISTINCT function_name FROM duckdb_functions()"))
                    .stream()
                    .map(row -> row.get(0))
                    .filter(postgres::contains)
                    .toList();
            assertThat(shared).hasSizeGreaterThan(150).isSubsetOf(ruled);
        }
    }
}
