package dev.galena.server.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.auth.Role;
import dev.galena.server.jobs.JobRequest;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class RestTest {
    private static final String BY_CITY =
            "SELECT city, sum(amount), count(DISTINCT user_id) FROM orders JOIN regions USING (region_id) GROUP BY 1 ORDER BY 1";

    private static ServerFixture serverFixture;

    @BeforeAll
    static void start(@TempDir Path folder) {
        serverFixture = new ServerFixture(Shop.in(folder, 3).synced());
    }

    @AfterAll
    static void stop() {
        serverFixture.close();
    }

    @Test
    void theQueryLogShowsNoLiteral() {
        serverFixture.assertQuery(
                "source",
                "SELECT max(order_id || E'secret') FROM orders WHERE dt >= DATE'2024-01-02' AND channel <> 'secret'");
        serverFixture.editUsers(users -> users.add("bystander", Role.READER, ServerFixture.PASSWORD));
        String bystander = ServerFixture.basic("bystander", ServerFixture.PASSWORD);
        assertThat(serverFixture
                        .sendAs(bystander, "GET", "/api/queries", "")
                        .expect(200)
                        .toString())
                .contains("dt >= DATE? AND channel <> ?")
                .doesNotContain("secret");
        JsonNode own = serverFixture.get("/api/queries").expect(200);
        assertThat(own.findValuesAsText("shape")).noneMatch(shape -> shape.contains("secret"));
        assertThat(own.findValuesAsText("sql")).anyMatch(sql -> sql.endsWith("channel <> 'secret'"));
    }

    @Test
    void aSyntaxErrorHasItsPosition() {
        // DuckDB counts bytes, and shortens a wide space only outside comments and quotes.
        JsonNode error = serverFixture
                .query("-- 注\u3000释\r\nSELECT '😀\u3000',\u3000a = = 1")
                .expect(400)
                .path("error");
        assertThat(List.of(error.path("line").asInt(), error.path("column").asInt()))
                .containsExactly(2, 18);
    }

    @Test
    void answersAsTheSourceDoes() {
        serverFixture.assertQuery("cube", BY_CITY);
        serverFixture.assertQuery("source", "SELECT order_id, amount FROM orders ORDER BY 1 LIMIT 3");
        JsonNode bound = serverFixture
                .post(
                        "/api/query",
                        Map.of(
                                "sql",
                                "SELECT sum(amount) FROM orders WHERE dt >= ? AND channel <> ?",
                                "params",
                                List.of("2024-01-02", "' OR 1=1")))
                .expect(200);
        assertThat(ServerFixture.texts(bound.path("rows")))
                .isEqualTo(serverFixture.shop().onSource("SELECT sum(amount) FROM orders WHERE dt >= '2024-01-02'"));
        assertThat(bound.path("route").asText()).isEqualTo("cube");
        JsonNode cut = serverFixture
                .post("/api/query", Map.of("sql", BY_CITY, "source", true, "max_rows", 2))
                .expect(200);
        assertThat(ServerFixture.texts(cut.path("rows")))
                .isEqualTo(serverFixture.shop().onSource(BY_CITY + " LIMIT 2"));
        assertThat(cut.path("route").asText()).isEqualTo("source");
        assertThat(serverFixture
                        .post("/api/explain", Map.of("sql", BY_CITY))
                        .expect(200)
                        .at("/plan/0/cube")
                        .asText())
                .isEqualTo("sales_cube");
    }

    @Test
    void aLargeAnswerIsSentInChunks() {
        ServerFixture.Reply reply = serverFixture.query("SELECT i, 'é' || i FROM range(100000) t(i) ORDER BY i DESC");
        assertThat(reply.headers().firstValue("Transfer-Encoding")).hasValue("chunked");
        assertThat(reply.expect(200).path("rows")).hasSize(100_000);
        assertThat(reply.json().at("/rows/99999/1").asText()).isEqualTo("é0");
    }

    @Test
    void csvKeepsTextAsText() {
        assertThat(serverFixture
                        .post(
                                "/api/query",
                                Map.of("sql", "SELECT '=1+1' AS \"@a\", -1 AS b, NULL AS 城市", "format", "csv"))
                        .body())
                .isEqualTo("'@a,b,城市\n'=1+1,-1,\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POST | /api/query                     | {'sql': 'SELEC 1'}                       | 400 | SYNTAX_ERROR     | SELEC
            POST | /api/query                     | {'sql': 'SELECT citty FROM regions'}     | 400 | UNKNOWN_COLUMN   | city
            POST | /api/query                     | {'sql': 'SELECT city::INT FROM regions'} | 400 | INVALID_VALUE    | INT
            POST | /api/query                     | {'sql': 'SELECT $$24:00$$::TIME'}        | 400 | INVALID_VALUE    | VARCHAR
            POST | /api/query                     | {'sql': 1}                               | 400 | INVALID_ARGUMENT | a string
            POST | /api/query                     | SELECT 1                                 | 400 | INVALID_ARGUMENT | not valid JSON
            POST | /api/query                     | []                                       | 400 | INVALID_ARGUMENT | JSON object
            POST | /api/query                     | ``                                       | 400 | INVALID_ARGUMENT | needs "sql"
            GET  | /api/query                     | ``                                       | 405 | NOT_FOUND        | takes POST
            GET  | /api/nothing                   | ``                                       | 404 | NOT_FOUND        | openapi.yaml
            GET  | /api/cubes/sales_cub           | ``                                       | 404 | UNKNOWN_CUBE     | sales_cube
            GET  | /api/jobs/7                    | ``                                       | 404 | NOT_FOUND        | no job
            GET  | /api/jobs?limit=-1             | ``                                       | 400 | INVALID_ARGUMENT | whole number
            POST | /api/cubes/sales_cube/drop     | {'all': true, 'dryrun': true}            | 400 | INVALID_ARGUMENT | dry_run
            POST | /api/cubes/sales_cube/drop     | {}                                       | 400 | INVALID_ARGUMENT | needs "from"
            POST | /api/cubes/sales_cube/build    | {'from': '2024-01-01T08:00', 'to': '2024-01-02'} | 400 | INVALID_ARGUMENT | start of a period
            POST | /api/cubes/sales_cube/publish  | {'to': '../elsewhere'}                   | 400 | INVALID_ARGUMENT | inside the project
            """)
    void invalidRequestsGetAStatusACodeAndAHint(
            String method, String path, String body, int status, String code, String hint) {
        assertThat(serverFixture.send(method, path, body).error(status, code)).contains(hint);
    }

    @Test
    void describesTheCube() {
        serverFixture.assertQuery("cube", BY_CITY);
        JsonNode cube = serverFixture.get("/api/cubes/SALES_CUBE").expect(200);
        assertThat(cube.path("dimensions").findValuesAsText("name"))
                .containsExactly("dt", "channel", "province", "city");
        assertThat(cube.at("/tables/1/parents/0").asText()).isEqualTo("o");
        assertThat(cube.path("built_until").asText()).isEqualTo("2024-01-04");
        assertThat(cube.path("source_rows").asInt()).isEqualTo(3 * Shop.ROWS_PER_DAY);
        assertThat(cube.path("cuboids").findValues("hits").stream()
                        .mapToInt(JsonNode::asInt)
                        .sum())
                .isPositive()
                .isEqualTo(cube.path("hits").asInt());
        assertThat(serverFixture.get("/api/cubes").expect(200).at("/cubes/0/segments"))
                .isEqualTo(serverFixture
                        .get("/api/cubes/sales_cube/segments")
                        .expect(200)
                        .path("segments"))
                .hasSize(3);
        assertThat(serverFixture
                        .get("/api/cubes/sales_cube/history?last=2")
                        .expect(200)
                        .path("history"))
                .hasSize(2);
        assertThat(serverFixture
                        .get("/api/check")
                        .expect(200)
                        .at("/cubes/0/periods")
                        .asInt())
                .isEqualTo(3);
        assertThat(serverFixture
                        .get("/api/tables")
                        .expect(200)
                        .at("/tables/2/name")
                        .asText())
                .isEqualTo("sales_cube");

        serverFixture.assertQuery(
                "source", "SELECT order_id % 2 AS odd, sum(amount) FROM orders GROUP BY 1 ORDER BY 1");
        assertThat(serverFixture.get("/api/queries").expect(200).path("missed").findValuesAsText("advice"))
                .anyMatch(advice -> advice.contains("order_id"));
    }

    @Test
    void everyRouteThatIsDescribedExistsAndNeedsALoginUnlessItSaysSo() {
        String yaml = serverFixture.sendAs(null, "GET", "/api/openapi.yaml", "").body();
        JsonNode description =
                ServerFixture.JSON.valueToTree(new Load(LoadSettings.builder().build()).loadFromString(yaml));
        description
                .findValuesAsText("$ref")
                .forEach(reference -> assertThat(
                                description.at(reference.substring(1)).isObject())
                        .as(reference)
                        .isTrue());
        description
                .path("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry((method, operation) -> {
                    boolean open = operation.has("security")
                            && operation.path("security").isEmpty();
                    assertThat(serverFixture
                                    .sendAs(null, method.toUpperCase(Locale.ROOT), path.replaceAll("[{}]", ""), "")
                                    .status())
                            .as(path)
                            .isEqualTo(open ? 200 : 401);
                }));
        for (JobRequest.Command type : JobRequest.Command.values()) {
            assertThat(description.path("paths").has("/api/cubes/{cube}/" + type.word()))
                    .isTrue();
        }
    }

    @Test
    void metricsFollowTheSourceTheQueriesAndTheJobs(@TempDir Path folder) {
        try (ServerFixture own = new ServerFixture(Shop.in(folder, 2))) {
            own.runJob("sync", "", "finished");
            own.shop().writeDay(1, 1);
            own.shop().writeDay(4, 0);
            own.assertQuery("mixed", BY_CITY);
            own.assertQuery("source", "FROM regions ORDER BY 1");
            own.runJob("build", "{'from': '2020-01-01', 'to': '2020-01-02'}", "failed");
            assertThat(own.get("/metrics").body().lines())
                    .contains(
                            "galena_cube_freshness_lag_seconds{cube=\"sales_cube\"} 172800.0",
                            "galena_cube_stale_periods{cube=\"sales_cube\"} 1.0",
                            "galena_cube_unbuilt_periods{cube=\"sales_cube\"} 1.0",
                            "galena_query_hit_ratio 0.5",
                            "galena_query_segments_sum 1.0",
                            "galena_jobs_ended_total{cube=\"sales_cube\",status=\"finished\",type=\"sync\"} 1.0",
                            "galena_jobs_ended_total{cube=\"sales_cube\",status=\"failed\",type=\"build\"} 1.0");
            own.shop().synced();
            assertThat(own.get("/metrics").body())
                    .contains("galena_cube_freshness_lag_seconds{cube=\"sales_cube\"} 0.0");

            own.assertQuery("mixed", "SELECT median(amount), (SELECT count(*) FROM orders) FROM orders");
            assertThat(own.get("/metrics").body().lines()).contains("galena_query_hits_total 1.0");
            JsonNode cube = own.get("/api/cubes/sales_cube").expect(200);
            assertThat(cube.path("hits").asInt()).isEqualTo(1);
            assertThat(cube.path("misses").asInt()).isEqualTo(2);
        }
    }

    @Test
    void anEditIsPickedUpAndAnInvalidOneLeavesTheOldModel(@TempDir Path folder) {
        try (ServerFixture own = new ServerFixture(Shop.in(folder, 1).synced())) {
            String sql = "SELECT max(amount) FROM orders";
            own.assertQuery("source", sql);
            own.shop().write("galena.yaml", Shop.MODEL.replace("orders: count(*)", "top: max(o.amount)"));
            ServerFixture.eventually(
                    () -> own.query("SELECT measure(top) FROM sales_cube").expect(200));
            own.runJob("sync", "", "finished");
            own.assertQuery("cube", sql);

            for (String fault : List.of("o.chanel", "[o.channel")) {
                own.log().clear();
                own.shop().write("galena.yaml", Shop.MODEL.replace("o.channel", fault));
                ServerFixture.eventually(
                        () -> assertThat(own.log()).anyMatch(line -> line.contains("the old model stays")));
                ServerFixture.eventually(() -> assertThat(own.get("/api/cubes")
                                .json()
                                .path("refused_edit")
                                .asText())
                        .contains("galena.yaml:"));
                own.assertQuery("cube", sql);
            }
            own.shop().write("galena.yaml", Shop.MODEL);
            ServerFixture.eventually(() -> assertThat(
                            own.get("/api/cubes").json().path("refused_edit").isNull())
                    .isTrue());
            own.assertQuery("source", sql);
        }
    }
}
