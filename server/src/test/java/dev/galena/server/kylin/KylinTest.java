package dev.galena.server.kylin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.catalog.WarehouseLocks;
import dev.galena.server.auth.Role;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KylinTest {
    private static final long JANUARY_1 = 1_704_067_200_000L;
    private static final long DAY = 86_400_000;
    private static final String CUBE = "/kylin/api/cubes/sales_cube";

    private static ServerFixture serverFixture;

    @BeforeAll
    static void start(@TempDir Path folder) {
        serverFixture = new ServerFixture(Shop.in(folder, 3).synced());
    }

    @AfterAll
    static void stop() {
        serverFixture.close();
    }

    private static ServerFixture.Reply build(ServerFixture server, long start, long end, String type) {
        return server.send(
                "PUT",
                CUBE + "/build",
                "{'startTime':%d,'endTime':%d,'buildType':'%s','unknown':1}".formatted(start, end, type));
    }

    private static JsonNode finish(ServerFixture server, JsonNode job, String status) {
        server.get("/api/jobs/" + job.path("uuid").asText() + "?wait=120");
        JsonNode ended =
                server.get("/kylin/api/jobs/" + job.path("uuid").asText()).expect(200);
        assertThat(ended.path("job_status").asText()).as(ended.toString()).isEqualTo(status);
        return ended;
    }

    @Test
    void aSchedulersScriptBuildsMergesDeletesAndFillsHoles(@TempDir Path folder) {
        Shop shop = Shop.in(folder, 3);
        shop.writeDay(7, 0);
        shop.writeDay(8, 0);
        shop.write("galena.yaml", "zone: Asia/Shanghai\n" + Shop.MODEL);
        try (ServerFixture own = new ServerFixture(shop)) {
            JsonNode job =
                    finish(own, build(own, JANUARY_1, JANUARY_1 + DAY, "BUILD").expect(200), "FINISHED");
            assertThat(job.fieldNames())
                    .toIterable()
                    .contains(
                            "type",
                            "related_cube",
                            "duration",
                            "exec_start_time",
                            "exec_end_time",
                            "last_modified",
                            "steps");
            assertThat(job.path("name").asText()).endsWith("20240101000000_20240102000000");
            assertThat(job.path("progress").asInt()).isEqualTo(100);
            JsonNode segment = own.get(CUBE).expect(200).at("/segments/0");
            assertThat(segment.path("uuid")).isEqualTo(job.path("related_segment"));
            assertThat(segment.path("date_range_start").asLong()).isEqualTo(JANUARY_1);
            assertThat(segment.path("input_records").asInt()).isEqualTo(Shop.ROWS_PER_DAY);
            assertThat(segment.path("last_build_time").asLong()).isPositive();

            JsonNode overGap = finish(
                    own, build(own, JANUARY_1, JANUARY_1 + 7 * DAY, "MERGE").expect(200), "ERROR");
            JsonNode rest =
                    finish(own, build(own, 0, JANUARY_1 + 8 * DAY, "BUILD").expect(200), "FINISHED");
            assertThat(rest.path("name").asText()).endsWith("20240102000000_20240109000000");
            finish(
                    own,
                    own.send("PUT", "/kylin/api/jobs/" + overGap.path("uuid").asText() + "/resume", "")
                            .expect(200),
                    "FINISHED");
            assertThat(own.get("/kylin/api/cubes?cubeName=SALES&limit=1")
                            .expect(200)
                            .at("/0/segments")
                            .findValuesAsText("name"))
                    .containsExactly("20240101000000_20240108000000", "20240108000000_20240109000000");

            assertThat(own.send("DELETE", CUBE + "/segs/20240108000000_20240109000000", "")
                            .expect(200)
                            .path("segments"))
                    .hasSize(1);
            own.assertQuery("mixed", "SELECT sum(amount) FROM orders");
            assertThat(own.get(CUBE + "/holes")
                            .expect(200)
                            .at("/0/date_range_start")
                            .asLong())
                    .isEqualTo(JANUARY_1 + 7 * DAY);
            WarehouseLocks.HeldLock command = own.lockCube("sales_cube");
            String discarded = own.send("PUT", CUBE + "/holes", "")
                    .expect(200)
                    .at("/0/uuid")
                    .asText();
            finish(
                    own,
                    own.send("PUT", "/kylin/api/jobs/" + discarded + "/cancel", "")
                            .expect(200),
                    "DISCARDED");
            command.close();
            finish(own, own.send("PUT", CUBE + "/holes", "").expect(200).path(0), "FINISHED");
            own.assertQuery("cube", "SELECT sum(amount) FROM orders");

            assertThat(own.get("/kylin/api/jobs?cubeName=sales_cube&status=16&status=8&timeFilter=4")
                            .expect(200)
                            .findValuesAsText("uuid"))
                    .containsExactly(discarded);
            assertThat(own.get("/kylin/api/jobs?limit=2&offset=1").expect(200)).hasSize(2);
            assertThat(own.get("/kylin/api/jobs?status=32").expect(200)).isEmpty();
        }
    }

    @Test
    void midnightInAnotherZoneIsRefusedWithTheRightValues() {
        JsonNode error = build(serverFixture, 1_704_038_400_000L, JANUARY_1 + DAY, "BUILD")
                .expect(500);
        assertThat(error.path("code").asText()).isEqualTo("999");
        assertThat(error.path("msg").asText())
                .isEqualTo(error.path("exception").asText())
                .contains("1703980800000 for 2023-12-31", "1704067200000 for 2024-01-01");
        assertThat(build(serverFixture, 0, JANUARY_1 + DAY, "BUILD")
                        .expect(500)
                        .path("msg")
                        .asText())
                .contains("end of the last segment");
        assertThat(build(serverFixture, JANUARY_1, Long.MAX_VALUE, "REFRESH")
                        .expect(500)
                        .path("msg")
                        .asText())
                .contains("milliseconds");
        assertThat(build(serverFixture, JANUARY_1 / 1000, (JANUARY_1 + DAY) / 1000, "BUILD")
                        .body())
                .contains("Give milliseconds");
        assertThat(build(serverFixture, JANUARY_1, 0, "BUILD").body()).contains("needs", "endTime");
        serverFixture.get("/kylin/api/cubes/nothing").expect(404);
        serverFixture.send("DELETE", CUBE + "/segs/1_2", "").expect(404);
        assertThat(serverFixture
                        .sendAs(null, "GET", "/kylin/api/cubes", "")
                        .expect(401)
                        .path("code")
                        .asText())
                .isEqualTo("999");
    }

    @Test
    void describesCubesModelsAndProjects() {
        JsonNode description =
                serverFixture.get("/kylin/api/cube_desc/sales_cube/desc").expect(200);
        assertThat(description.path("dimensions").findValuesAsText("column"))
                .containsExactly("dt", "channel", "province", "city");
        assertThat(description.path("measures").findValuesAsText("expression"))
                .containsExactly("COUNT", "SUM", "COUNT_DISTINCT");
        assertThat(description.path("measures").findValuesAsText("value"))
                .containsExactly("1", "sales_cube.amount", "sales_cube.user_id");
        assertThat(serverFixture
                        .get("/kylin/api/models?projectName=any")
                        .expect(200)
                        .findValuesAsText("name"))
                .contains(description.path("model_name").asText());
        assertThat(serverFixture.get("/kylin/api/projects").expect(200)).hasSize(1);
        assertThat(serverFixture
                        .get("/kylin/api/user/authentication")
                        .expect(200)
                        .at("/userDetails/authorities/0/authority")
                        .asText())
                .isEqualTo("ROLE_ADMIN");
    }

    @Test
    void aQueryIsPagedAndItsCellsAreText() {
        String sql = "SELECT dt, count(*), sum(amount) FROM \"DEFAULT\".orders GROUP BY 1 ORDER BY 1";
        JsonNode reply = serverFixture
                .post("/kylin/api/query", Map.of("sql", sql + ";", "project", "any", "limit", 1, "offset", 1))
                .expect(200);
        assertThat(ServerFixture.texts(reply.path("results")))
                .isEqualTo(serverFixture.shop().onSource(sql.replace("\"DEFAULT\".", "") + " LIMIT 1 OFFSET 1"));
        assertThat(reply.at("/results/0")).allMatch(JsonNode::isTextual);
        assertThat(reply.path("cube").asText()).isEqualTo("CUBE[name=sales_cube]");
        assertThat(reply.path("pushDown").asBoolean()).isFalse();

        JsonNode odd = serverFixture
                .post(
                        "/kylin/api/query",
                        Map.of(
                                "sql",
                                "SELECT TIMESTAMP '2024-01-01', TIMESTAMPTZ '2024-01-01 08:00:00.5+08', 1::HUGEINT, [1], NULL"))
                .expect(200);
        assertThat(ServerFixture.texts(odd.path("results")).get(0))
                .containsExactly("2024-01-01 00:00:00", "2024-01-01 00:00:00.5", "1", "[1]", null);
        assertThat(odd.findValuesAsText("columnTypeName"))
                .containsExactly("TIMESTAMP", "TIMESTAMP", "BIGINT", "VARCHAR", "VARCHAR");
        assertThat(odd.path("pushDown").asBoolean()).isTrue();
    }

    private static JsonNode query(ServerFixture server, String sql) {
        return server.post(
                        "/kylin/api/query",
                        Map.of("sql", sql, "project", "any", "limit", 50_000, "offset", 0, "acceptPartial", false))
                .expect(200);
    }

    private static void assertFromCube(String kylin, String plain) {
        JsonNode reply = query(serverFixture, kylin);
        assertThat(ServerFixture.texts(reply.path("results")))
                .isEqualTo(serverFixture.shop().onSource(plain));
        assertThat(reply.path("route").asText()).isEqualTo("cube");
    }

    @Test
    void kylinsSyntaxIsAnsweredFromTheCube() {
        assertFromCube(
                "SELECT {fn DAYOFWEEK(DEFAULT.orders.dt)}, {fn UCASE({fn CONCAT(channel, '!')})}, SUM({fn CONVERT(1, SQL_BIGINT)}) / 3"
                        + " FROM DEFAULT.orders WHERE dt >= {d '2024-01-02'} AND dt < {fn CURRENT_TIMESTAMP(0)}"
                        + " AND dt < {fn TIMESTAMPADD(SQL_TSI_DAY, 9, {ts '2024-01-01 00:00:00'})} GROUP BY 1, 2 ORDER BY 1, 2",
                "SELECT isodow(dt) + 1, upper(channel) || '!', count(*) // 3 FROM orders WHERE dt >= '2024-01-02' GROUP BY 1, 2 ORDER BY 1, 2");
        // Superset's time grains.
        Map.of("WEEK", "2023-12-31", "MONTH", "2024-01-01", "QUARTER", "2024-01-01")
                .forEach((unit, start) -> {
                    String grain = "CAST(FLOOR(CAST(dt AS TIMESTAMP) TO " + unit + ") AS DATE)";
                    assertFromCube(
                            "SELECT " + grain + ", sum(amount) FROM default.sales_cube GROUP BY " + grain,
                            "SELECT '" + start + "', sum(amount) FROM orders");
                });
        assertThat(ServerFixture.texts(query(
                                serverFixture,
                                "SELECT {fn LOG(1)}, {fn INSERT('abc', 2, 1, 'x')}, {fn CONVERT(2.7, SQL_INTEGER)}, {fn CHAR(65)}, {t '01:02:03'},"
                                        + " {fn CURDATE()} <= {fn NOW()}, {fn EXTRACT(YEAR FROM {d'2024-01-01'})}, {fn RAND()} < 1, {fn CURTIME()} IS NULL")
                        .path("results")))
                .containsExactly(List.of("0.0", "axc", "2", "A", "01:02:03", "true", "2024", "true", "false"));
        assertThat(serverFixture
                        .post("/kylin/api/query", Map.of("sql", "SELECT 'ab' SIMILAR TO 'a%'"))
                        .expect(500)
                        .path("msg")
                        .asText())
                .contains("SIMILAR TO", "LIKE");
    }

    /** Makes the requests of kylinpy's CubeSource, and writes SQL from their replies as it does. */
    @Test
    void everyMeasureThatKylinpyWritesIsTheModels(@TempDir Path folder) {
        Shop shop = Shop.in(folder, 2);
        shop.write(
                "galena.yaml",
                Shop.MODEL
                        .replace("o.channel,", "o.channel, r.city AS town, o.region_id + 1 AS order_id,")
                        .replace(", r.city]", "]")
                        .replace("    merge:", """
                              towns: count(DISTINCT r.city)
                              hidden: sum(o.order_id)
                              regions: sum(o.region_id)
                              mean: avg(o.region_id)
                              halves: sum(o.region_id / 2)
                              large: sum(o.amount) FILTER (WHERE o.amount > 9)
                              rough: approx_count_distinct(user_id)
                              closing: {sql: sum(o.amount), over_time: last}
                            merge:\
                        """));
        try (ServerFixture own = new ServerFixture(shop.synced())) {
            JsonNode cube = own.get("/kylin/api/cube_desc/sales_cube/desc").expect(200);
            String fact = own.get("/kylin/api/models?projectName=any&pageOffset=0&pageSize=1000")
                    .expect(200)
                    .at("/0/fact_table")
                    .asText();
            assertThat(fact).isEqualTo("DEFAULT.sales_cube");
            assertThat(own.get("/kylin/api/tables_and_columns?project=any")
                            .expect(200)
                            .path(2)
                            .findValuesAsText("column_NAME"))
                    .containsAll(cube.path("dimensions").findValuesAsText("column"));
            assertThat(cube.path("measures")).hasSize(11);
            for (JsonNode measure : cube.path("measures")) {
                String function = measure.at("/function/expression").asText();
                assertThat(function).isIn("COUNT_DISTINCT", "COUNT", "SUM", "AVG", "MIN", "MAX");
                String call = (function.equals("COUNT_DISTINCT") ? "COUNT (DISTINCT " : function + " (")
                        + measure.at("/function/parameter/value").asText() + ")";
                JsonNode reply = query(
                        own,
                        "SELECT sales_cube.channel, " + call
                                + " FROM \"DEFAULT\".sales_cube AS sales_cube GROUP BY sales_cube.channel ORDER BY 1");
                JsonNode model = own.query("SELECT channel, measure("
                                + measure.path("name").asText() + ") FROM sales_cube GROUP BY 1 ORDER BY 1")
                        .expect(200);
                assertThat(ServerFixture.texts(reply.path("results")))
                        .as(call)
                        .isEqualTo(ServerFixture.texts(model.path("rows")));
                assertThat(reply.path("route").asText()).as(call).isEqualTo("cube");
            }
            assertThat(query(own, "SELECT SUM (sales_cube.region_id) FROM sales_cube")
                            .findValuesAsText("columnTypeName"))
                    .containsExactly("BIGINT");
        }
    }

    @Test
    void describesOneCubeOneModelAndTheTables() {
        assertThat(serverFixture.get("/kylin/api/cube_desc/SALES_CUBE").expect(200))
                .containsExactly(serverFixture
                        .get("/kylin/api/cube_desc/sales_cube/desc")
                        .json());
        JsonNode model = serverFixture.get("/kylin/api/model/sales_cube").expect(200);
        assertThat(model.at("/partition_desc/partition_date_column").asText()).isEqualTo("sales_cube.dt");
        assertThat(model.path("metrics"))
                .extracting(JsonNode::asText)
                .containsExactly("sales_cube.amount", "sales_cube.user_id");
        serverFixture.get("/kylin/api/model/nothing").expect(404);
        JsonNode tables =
                serverFixture.get("/kylin/api/tables?project=any&ext=True").expect(200);
        assertThat(tables)
                .extracting(table -> table.path("database").asText() + "."
                        + table.path("name").asText())
                .containsExactly("DEFAULT.orders", "DEFAULT.regions", "DEFAULT.sales_cube");
        assertThat(tables.path(0).findValuesAsText("datatype"))
                .contains("bigint", "varchar(65535)", "decimal(12,2)", "date");
        assertThat(serverFixture.get("/kylin/api/tables/any/DEFAULT.ORDERS").expect(200))
                .isEqualTo(tables.path(0));
    }

    @Test
    void aCallWithNoMeaningSaysSo() {
        for (String path : List.of(
                CUBE + "/disable",
                CUBE + "/purge",
                CUBE + "/clone",
                "/kylin/api/jobs/1/pause",
                "/kylin/api/cache/cube/x/update")) {
            assertThat(serverFixture
                            .send("PUT", path, "{}")
                            .expect(500)
                            .path("msg")
                            .asText())
                    .contains(path, "has no meaning");
        }
        assertThat(serverFixture
                        .send("DELETE", CUBE, "")
                        .expect(500)
                        .path("msg")
                        .asText())
                .contains("galena.yaml");
        assertThat(serverFixture
                        .get("/kylin/api/nothing/here")
                        .expect(404)
                        .path("msg")
                        .asText())
                .contains("docs/kylin.md");
    }

    @Test
    void anEmptyDayIsBuiltUnlessItHadRowsAndEndedJobsCanBeDropped(@TempDir Path folder) throws IOException {
        try (ServerFixture own = new ServerFixture(Shop.in(folder, 2).synced())) {
            JsonNode empty = finish(
                    own,
                    build(own, JANUARY_1 + 2 * DAY, JANUARY_1 + 3 * DAY, "BUILD")
                            .expect(200),
                    "FINISHED");
            assertThat(own.get(CUBE).expect(200).at("/segments/2/name").asText())
                    .isEqualTo("20240103000000_20240104000000");
            own.shop().writeDay(3, 0);
            own.assertQuery("mixed", "SELECT sum(amount) FROM orders");

            Files.delete(folder.resolve("orders/dt=2024-01-02/part.parquet"));
            WarehouseLocks.HeldLock command = own.lockCube("sales_cube");
            JsonNode lost =
                    build(own, JANUARY_1 + DAY, JANUARY_1 + 2 * DAY, "REFRESH").expect(200);
            String job = "/kylin/api/jobs/" + lost.path("uuid").asText();
            assertThat(own.send("DELETE", job + "/drop", "")
                            .expect(500)
                            .path("msg")
                            .asText())
                    .contains("Cancel it first");
            command.close();
            assertThat(finish(own, lost, "ERROR").path("error").asText()).contains("vanished");
            assertThat(own.get(CUBE).expect(200).at("/segments/1/input_records").asInt())
                    .isEqualTo(Shop.ROWS_PER_DAY);
            assertThat(own.get(job + "/steps/0/output")
                            .expect(200)
                            .path("cmd_output")
                            .asText())
                    .contains("vanished");

            assertThat(own.send("DELETE", job + "/drop", "").expect(200).path("uuid"))
                    .isEqualTo(lost.path("uuid"));
            own.get(job).expect(404);
            assertThat(own.get("/kylin/api/jobs?cubeName=LES_c").expect(200).findValues("uuid"))
                    .containsExactly(empty.path("uuid"));
            assertThat(own.get("/kylin/api/jobs?cubeName=s_l").expect(200)).isEmpty();
        }
    }

    private static String logIn(String user) {
        ServerFixture.Reply reply = serverFixture.sendAs(
                ServerFixture.basic(user, ServerFixture.PASSWORD), "POST", "/kylin/api/user/authentication", "");
        String cookie = reply.headers().firstValue("Set-Cookie").orElseThrow();
        assertThat(cookie).matches("JSESSIONID=\\w{32}; Path=/kylin; HttpOnly; SameSite=Strict");
        return cookie.substring(0, cookie.indexOf(';'));
    }

    private static ServerFixture.Reply withCookie(String cookie, String method, String path) {
        return serverFixture.sendAs(null, method, path, "", "Cookie", cookie);
    }

    @Test
    void theSessionCookieServesOnlyKylinsApiAndItsOwnOrigin() {
        String cookie = logIn("ADMIN");
        withCookie(cookie, "PUT", CUBE + "/holes").expect(200);
        ServerFixture.Reply again = withCookie(cookie, "POST", "/kylin/api/user/authentication");
        assertThat(again.expect(200).at("/userDetails/username").asText()).isEqualTo("admin");
        assertThat(again.headers().firstValue("Set-Cookie")).isEmpty();
        withCookie(cookie, "GET", "/api/cubes").expect(401);
        withCookie(cookie + "0", "GET", CUBE).expect(401);
        serverFixture
                .sendAs("Bearer " + cookie.substring(cookie.indexOf('=') + 1), "GET", "/api/cubes", "")
                .expect(401);
        Map.of("Origin", "http://other.example", "Sec-Fetch-Site", "same-site").forEach((header, value) -> {
            serverFixture
                    .sendAs(null, "PUT", CUBE + "/holes", "", "Cookie", cookie, header, value)
                    .expect(403);
            serverFixture
                    .sendAs(null, "GET", CUBE, "", "Cookie", cookie, header, value)
                    .expect(401);
        });
    }

    @Test
    void aSessionEndsWithItsUserOrItsPassword() {
        serverFixture.editUsers(
                users -> List.of("ann", "bob").forEach(name -> users.add(name, Role.READER, ServerFixture.PASSWORD)));
        List<String> cookies = List.of(logIn("ann"), logIn("bob"));
        cookies.forEach(cookie -> withCookie(cookie, "PUT", CUBE + "/holes").expect(403));
        serverFixture.editUsers(users -> {
            users.remove("ann");
            users.setPassword("bob", "another password");
        });
        ServerFixture.eventually(
                () -> cookies.forEach(cookie -> withCookie(cookie, "GET", CUBE).expect(401)));
    }

    @Test
    void kylinsOwnDriverConnectsListsAndQueries() throws SQLException {
        Properties login = new Properties();
        login.putAll(Map.of("user", "ADMIN", "password", ServerFixture.PASSWORD));
        try (Connection connection = new org.apache.kylin.jdbc.Driver()
                .connect("jdbc:kylin://127.0.0.1:" + serverFixture.server().port() + "/learn_kylin", login)) {
            assertThat(Shop.texts(connection.getMetaData().getTables(null, null, "%", null)))
                    .extracting(row -> row.get(2))
                    .containsExactly("orders", "regions", "sales_cube");
            assertThat(Shop.texts(connection.getMetaData().getColumns(null, null, "regions", "%")))
                    .extracting(row -> row.get(3) + " " + row.get(5))
                    .containsExactly("region_id BIGINT", "province VARCHAR", "city VARCHAR");

            String sql =
                    "SELECT city, sum(amount), count(DISTINCT user_id) FROM orders o JOIN regions r ON o.region_id = r.region_id WHERE dt >= %s AND channel <> %s GROUP BY city ORDER BY city";
            try (PreparedStatement statement = connection.prepareStatement(sql.formatted("?", "?"))) {
                statement.setDate(1, Date.valueOf("2024-01-02"));
                statement.setString(2, "web");
                assertThat(Shop.texts(statement.executeQuery()))
                        .isEqualTo(serverFixture.shop().onSource(sql.formatted("'2024-01-02'", "'web'")));
            }
            assertThat(serverFixture.get("/api/queries").json().path("slow"))
                    .anyMatch(shape -> shape.path("shape").asText().contains("GROUP BY city")
                            && shape.path("route").asText().equals("cube"));
            assertThatThrownBy(() -> connection.createStatement().executeQuery("SELECT citty FROM regions"))
                    .hasMessageContaining("citty");
        }
    }
}
