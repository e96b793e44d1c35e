package dev.galena.server.kylin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.catalog.WarehouseLocks;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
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
                .containsExactly("1", "o.amount", "o.user_id");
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
                .containsExactly("TIMESTAMP", "TIMESTAMP", "DECIMAL", "VARCHAR", "VARCHAR");
        assertThat(odd.path("pushDown").asBoolean()).isTrue();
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
