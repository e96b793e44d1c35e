package dev.galena.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.testing.RuledShop;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Two servers differ only in what a reader may not see. All that the reader can fetch from them must be the same. */
class ForbiddenDataTest {
    private static final List<String> STATEMENTS = List.of(
            "SELECT code, sum(amount), count(*) FROM orders GROUP BY 1 ORDER BY 1",
            "SELECT dt, measure(gmv) FROM sales_cube GROUP BY 1 ORDER BY 1",
            "SELECT DISTINCT region, code FROM sales_cube ORDER BY ALL",
            "SELECT * FROM sales_cube ORDER BY ALL",
            "SELECT o::TEXT FROM orders o ORDER BY 1",
            "SELECT median(amount) FROM orders",
            "SELECT sum(amount) FROM orders WHERE code[2:]::INTEGER > 0",
            "SELECT median(amount) FROM orders WHERE code[2:]::INTEGER > 0",
            "SELECT count(*) FROM orders WHERE CASE WHEN amount > 9 THEN error(code) ELSE true END",
            "SELECT sum(amount) FROM orders WHERE region = 'west'",
            "SELECT column_name, min, max, approx_unique FROM (SUMMARIZE orders)",
            "SELECT stats(amount) FROM orders LIMIT 1",
            "SELECT count(*) FROM orders USING SAMPLE 20 ROWS",
            "SELECT emai FROM orders",
            "SELECT domain FROM sales_cube",
            "SELECT measure(spend) FROM sales_cube",
            "SELECT measure(buyer) FROM sales_cube",
            "SELECT * FROM salarie",
            "SELECT measure(paid) FROM pay",
            "SELECT * FROM 'salaries.csv'",
            "DESCRIBE sales_cube",
            "SHOW TABLES");

    private static final List<String> CATALOG_STATEMENTS = List.of(
            "SELECT * FROM information_schema.columns WHERE table_schema = 'public' ORDER BY table_name, ordinal_position",
            "SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = 'public' ORDER BY relname",
            "SELECT * FROM pg_description ORDER BY 1, 2, 3",
            "SELECT usename, query FROM pg_stat_activity",
            "SELECT * FROM pg_stats");

    private static final List<String> KYLIN_PATHS = List.of(
            "/cubes",
            "/cubes/{cube}",
            "/cubes/{cube}/holes",
            "/cubes/{cube}/sql",
            "/cube_desc/{cube}",
            "/cube_desc/{cube}/desc",
            "/models",
            "/model/{cube}",
            "/projects",
            "/tables?project=shop",
            "/tables/shop/DEFAULT.ORDERS",
            "/tables/shop/DEFAULT.SALARIES",
            "/tables_and_columns?project=shop",
            "/jobs",
            "/jobs/{id}",
            "/jobs/{id}/steps/1/output");

    private static final Pattern TIMINGS = Pattern.compile("\"(\\w+_ms|duration|from_memory)\":[^,}]+");

    @Test
    void nothingThatAReaderCanFetchDependsOnIt(@TempDir Path one, @TempDir Path other) throws SQLException {
        Map<String, String> first = fetchAll(one, 1);
        Map<String, String> second = fetchAll(other, 7);
        assertThat(first).hasSizeGreaterThan(300);
        assertThat(first.keySet().stream()
                        .filter(call -> !first.get(call).equals(second.get(call)))
                        .map(call -> call + "\n" + first.get(call) + "\n" + second.get(call)))
                .isEmpty();
        // Hidden names are the same on both, so they are looked for. An error may repeat a name that the reader gave.
        first.forEach((call, reply) -> Stream.of("email", "domain", "buyers", "spend", "salar", "person", "paid", "pay")
                .filter(name -> !call.toLowerCase(Locale.ROOT).contains(name) && !call.contains("/api/queries"))
                .forEach(name -> assertThat(reply).as(call).doesNotContainIgnoringCase(name)));
        String sums = " /api/query " + STATEMENTS.get(0);
        assertThat(first.get("fresh" + sums)).contains("[\"c0\",18,9],[\"c1\",27,9]", "\"route\":\"cube\"");
        assertThat(first.get("unbuilt" + sums)).contains("[\"c0\",24,12],[\"c1\",36,12]", "\"route\":\"mixed\"");
    }

    private static Map<String, String> fetchAll(Path folder, int secret) throws SQLException {
        Map<String, String> replies = new LinkedHashMap<>();
        try (RuledShop shop = RuledShop.open(folder, secret);
                Connection connection = shop.connectEve()) {
            ServerFixture server = shop.server();
            String job = server.runJob("sync", "", "finished").path("id").asText();
            server.post("/api/views", Map.of("name", "secret" + secret, "cube", "sales_cube", "parameters", "row=code"))
                    .expect(200);
            server.query("SELECT count(*) AS secret" + secret + " FROM salaries")
                    .expect(200);
            for (String state : List.of("fresh", "unbuilt")) {
                // The operator asks first, and so fills every cache.
                STATEMENTS.forEach(server::query);
                Map<String, String> fetched = new LinkedHashMap<>();
                askOverHttp(shop, fetched);
                askOverPostgres(connection, fetched);
                for (String path : paths(server)) {
                    fetched.put(path, text(shop.asEve("GET", path.replace("{id}", job), Map.of())));
                }
                fetched.forEach((call, reply) -> replies.put(
                        state + " " + call,
                        TIMINGS.matcher(reply.replace(job, "{id}").replace(server.url(""), ""))
                                .replaceAll("")));
                RuledShop.writeDays(server.shop(), secret, 4, 4);
            }
        }
        return replies;
    }

    /** The API's own description gives its paths, so that a new one is covered too. */
    private static List<String> paths(ServerFixture server) {
        JsonNode description =
                ServerFixture.JSON.valueToTree(new Load(LoadSettings.builder().build())
                        .loadFromString(server.get("/api/openapi.yaml").body()));
        List<String> paths = new ArrayList<>();
        description.path("paths").forEachEntry((path, methods) -> {
            if (methods.has("get") && !path.endsWith(".yaml")) {
                paths.add(path);
            }
        });
        KYLIN_PATHS.forEach(path -> paths.add("/kylin/api" + path));
        return paths.stream()
                .flatMap(path -> Stream.of("sales_cube", "pay", "pa").map(cube -> path.replace("{cube}", cube)))
                .distinct()
                .toList();
    }

    private static void askOverHttp(RuledShop shop, Map<String, String> fetched) {
        for (String sql : STATEMENTS) {
            for (String path : List.of("/api/query", "/api/explain", "/kylin/api/query")) {
                fetched.put(path + " " + sql, text(shop.asEve("POST", path, Map.of("sql", sql))));
            }
            fetched.put("source " + sql, text(shop.asEve("POST", "/api/query", Map.of("sql", sql, "source", true))));
        }
    }

    private static void askOverPostgres(Connection connection, Map<String, String> fetched) {
        Stream.of(STATEMENTS.stream(), STATEMENTS.stream().map(sql -> "EXPLAIN " + sql), CATALOG_STATEMENTS.stream())
                .flatMap(each -> each)
                .forEach(sql -> {
                    try (Statement statement = connection.createStatement()) {
                        fetched.put(
                                "postgres " + sql,
                                Shop.texts(statement.executeQuery(sql)) + " " + statement.getWarnings());
                    } catch (SQLException fault) {
                        fetched.put("postgres " + sql, fault.getSQLState() + " " + fault.getMessage());
                    }
                });
    }

    /** The slowest statements are listed in order of their timings. */
    private static String text(ServerFixture.Reply reply) {
        return reply.body().contains("\"slow\":")
                ? reply.json().findParents("shape").stream()
                        .map(shape -> TIMINGS.matcher(shape.toString()).replaceAll(""))
                        .sorted()
                        .toList()
                        .toString()
                : reply.status() + " " + reply.body();
    }
}
