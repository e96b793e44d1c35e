package dev.galena.query;

import static dev.galena.query.Route.CUBE;
import static dev.galena.query.Route.MIXED;
import static dev.galena.query.Route.SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.galena.Galena;
import dev.galena.query.execute.AccessCheck;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Oracle;
import dev.galena.testing.Project;
import dev.galena.testing.Rows;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a reader gets, compared with plain DuckDB on views that leave out what they may not see. */
class AccessRulesTest {
    private static final String MODEL = """
            freshness: 0s
            tables:
              orders: {path: orders, computed: {domain: "split_part(email, '@', 2)", initial: "domain[1]"}}
              old_orders: {path: old.csv}
              all_orders: {union: [orders, old_orders], computed: {twice: amount * 2, loud: upper(email)}}
              shops: {path: shops.csv}
              managers: {path: managers.csv}
            cubes:
              sales:
                from: orders o LEFT JOIN shops s ON o.shop = s.shop
                time: o.ts
                dimensions: [o.region, o.code, o.domain, s.kind]
                measures:
                  gmv: sum(o.amount)
                  buyers: count(DISTINCT o.email)
                  spend: gmv / buyers
                  spend_before: {of: spend, shift: 1d}
                  recent: {of: gmv, window: 1d}
                cuboids: all
            access:
              east:
                orders: {rows: "region = 'east'", hide: [email, shop]}
                shops: {}
                all_orders: {}
              west:
                orders: {rows: "region = 'west'"}
                shops: {}
              own:
                orders: {rows: "region IN (SELECT region FROM managers WHERE login = current_user)"}
                shops: {}
              malls:
                orders: {}
                shops: {rows: "kind = 'mall'"}
              large:
                orders: {rows: "amount > 20 AND ts::DATE <= current_date"}
                shops: {}
              kiosks:
                orders: {}
                shops: {rows: "EXISTS (FROM managers m WHERE length(m.login) = shops.shop)"}
              union:
                all_orders: {hide: [email]}
              numbers:
                orders: {rows: "email::INT > 0", hide: [email]}
              facts:
                orders: {}
            """;

    private static final QueryUser EAST = QueryUser.reader("eve", "east");
    private static final QueryUser WEST = QueryUser.reader("wes", "west");

    private static Project project;

    @BeforeAll
    static void create(@TempDir Path folder) {
        project = open(folder);
    }

    /** Only the west has codes that are no numbers, and a third day. */
    private static Project open(Path folder) {
        Project opened = new Project(folder).model(MODEL).options(Galena.Options.DEFAULT.withServing(true));
        for (int day = 1; day <= 3; day++) {
            writeDay(opened, day, 0);
        }
        opened.text("old.csv", "region,amount,email\nwest,1000,old@secret.org\n")
                .text("shops.csv", "shop,kind\n0,mall\n1,kiosk\n")
                .text("managers.csv", "login,region\nmo,east\nmax,west\n")
                .view(
                        "orders",
                        "SELECT *, split_part(email, '@', 2) AS domain, domain[1] AS initial FROM '@/orders/*.csv'")
                .view("shops", "FROM '@/shops.csv'")
                .view("east", "SELECT * EXCLUDE (email, shop, domain, initial) FROM orders WHERE region = 'east'")
                .sync();
        return opened;
    }

    private static void writeDay(Project target, int day, int version) {
        target.write("orders/" + day + ".csv", """
                SELECT TIMESTAMP '2024-01-0%1$d' + to_hours(i) AS ts, ['east', 'west'][i %% 2 + 1] AS region,
                    CASE WHEN region = 'west' THEN 'secret' ELSE (i %% 3)::TEXT END AS code, i %% 3 AS shop,
                    'u' || i %% 5 || '@secret.org' AS email, i + %1$d + %2$d AS amount
                FROM range(24) t(i) WHERE %1$d < 3 OR i %% 2 = 1""".formatted(day, version));
    }

    @AfterAll
    static void close() {
        project.close();
    }

    private static QueryResult ask(Project asked, QueryUser user, String sql) {
        return asked.query(QueryRequest.of(sql).withUser(user));
    }

    /** Asks three times, so that the last answer may come from a template, and once on the source. */
    private static void check(Project asked, QueryUser user, Route route, String sql, String plain) {
        Oracle.Result expected;
        try {
            expected = asked.oracle().query(plain);
        } catch (SQLException fault) {
            throw new AssertionError(fault);
        }
        for (int run = 0; run < 4; run++) {
            QueryResult result = asked.query(QueryRequest.of(sql).withUser(user).withSourceOnly(run == 3));
            assertThat(result.columns()).as(sql).isEqualTo(expected.columns());
            assertThat(Rows.difference(result.rows(), expected.rows(), false))
                    .as(sql)
                    .isEmpty();
            assertThat(result.route()).as(sql).isEqualTo(run == 3 ? SOURCE : route);
            if (result.route() == CUBE) {
                assertThat(result.fromMemory()).as(sql).isTrue();
            }
        }
    }

    private static GalenaException refusal(QueryUser user, String sql) {
        return catchThrowableOfType(GalenaException.class, () -> ask(project, user, sql));
    }

    @Test
    void readersOfOneStatementEachGetTheirOwnRows() {
        String sql = "SELECT region, sum(amount) AS gmv FROM orders WHERE region <> 'north' GROUP BY 1";
        String plain = sql.replace("region <> 'north'", "%s");
        check(project, EAST, CUBE, sql, plain.formatted("region = 'east'"));
        check(project, WEST, CUBE, sql, plain.formatted("region = 'west'"));
        check(project, QueryUser.reader("both", "east", "west"), CUBE, sql, sql);
        check(project, QueryUser.reader("mo", "own"), CUBE, sql, plain.formatted("region = 'east'"));
        check(project, QueryUser.reader("max", "own"), CUBE, sql, plain.formatted("region = 'west'"));
        check(project, QueryUser.reader("x') OR ('1", "own"), CUBE, sql, plain.formatted("false"));
        check(project, QueryUser.reader("lars", "large"), SOURCE, sql, plain.formatted("amount > 20"));
        check(project, new QueryUser("root", Set.of(), true), CUBE, sql, sql);
    }

    @Test
    void aTemplateNeverTakesAStatementsLiteralForTheRules() {
        String sql = "SELECT count(*) AS n FROM orders WHERE region = '%s'";
        check(project, EAST, CUBE, sql.formatted("east"), "SELECT count(*) AS n FROM east");
        check(project, EAST, CUBE, sql.formatted("west"), "SELECT 0::BIGINT AS n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            FROM orders                                                      | FROM east
            SELECT o::TEXT AS o FROM orders o                                | SELECT o::TEXT AS o FROM east o
            SELECT #4 AS a, COLUMNS('.*e.*') FROM main.orders                | SELECT #4 AS a, COLUMNS('.*e.*') FROM east
            SELECT column_name FROM (DESCRIBE orders)                        | SELECT column_name FROM (DESCRIBE east)
            SELECT column_name, max FROM (SUMMARIZE orders)                  | SELECT column_name, max FROM (SUMMARIZE east)
            WITH orders AS (FROM orders WHERE amount > 5) FROM orders        | FROM east WHERE amount > 5
            WITH RECURSIVE orders AS (SELECT amount FROM main.orders UNION SELECT amount FROM orders) FROM orders | SELECT DISTINCT amount FROM east
            SELECT (SELECT concat(max(code), x) FROM orders) AS m FROM (SELECT 1 x, 'west' email) | SELECT concat(max(code), 1) AS m FROM east
            SHOW TABLES                                                      | SELECT unnest(['orders', 'all_orders', 'shops', 'sales']) AS name
            SELECT * EXCLUDE (kind) FROM sales                               | SELECT region, code, ts, amount FROM east
            SELECT region, amount, twice FROM all_orders                     | SELECT region, amount, amount * 2 AS twice FROM (SELECT region, amount FROM east UNION ALL SELECT 'west', 1000)
            """)
    void noFormOfQueryReachesMore(String sql, String plain) {
        check(project, EAST, SOURCE, sql, plain);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT email FROM orders                           | UNKNOWN_COLUMN
            SELECT initial FROM orders                         | UNKNOWN_COLUMN
            SELECT temp.main.orders.email FROM orders          | INVALID_QUERY
            SELECT 1 FROM orders JOIN shops USING (shop)       | UNKNOWN_COLUMN
            SELECT domain FROM sales                           | UNKNOWN_COLUMN
            SELECT loud FROM all_orders                        | UNKNOWN_COLUMN
            SELECT email FROM all_orders                       | UNKNOWN_COLUMN
            SELECT measure(buyers) FROM sales                  | UNKNOWN_COLUMN
            SELECT measure(spend_before) FROM sales            | UNKNOWN_COLUMN
            FROM managers                                      | UNKNOWN_TABLE
            FROM old_orders TABLESAMPLE 100%                   | UNKNOWN_TABLE
            FROM orders TABLESAMPLE 100%                       | NOT_ALLOWED
            WITH managers AS (SELECT 1) FROM managers TABLESAMPLE 100% | NOT_ALLOWED
            SELECT stats(code) FROM orders                     | NOT_ALLOWED
            """)
    void whatIsHiddenDoesNotExist(String sql, ErrorCode code) {
        assertThat(refusal(EAST, sql).code()).isEqualTo(code);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT emai FROM orders",
                "SELECT domai FROM sales",
                "SELECT measure(buyer) FROM sales",
                "FROM manager",
                "SELECT buyers FROM sales",
                "SELECT region::INT FROM orders",
                "SELECT sum(region::INT) FROM sales"
            })
    void anErrorNamesNothingThatIsHidden(String sql) {
        assertThat(refusal(EAST, sql).getMessage())
                .doesNotContain("email", "domain", "managers", "secret", "measure(buyers)", "\"buyers\"?", "'east'\n");
    }

    @Test
    void aRuleThatFailsQuotesNoValue() {
        GalenaException fault = refusal(QueryUser.reader("nu", "numbers"), "SELECT count(*) FROM orders");
        assertThat(fault.code()).isEqualTo(ErrorCode.INVALID_VALUE);
        assertThat(fault.getMessage()).doesNotContain("email", "secret");
    }

    @Test
    void aUnionHidesWhatItsMembersComputeFromAHiddenColumn() {
        assertThat(ask(project, QueryUser.reader("uli", "union"), "FROM all_orders")
                        .columns())
                .map(column -> column.name())
                .containsExactlyInAnyOrder("ts", "region", "code", "shop", "amount", "twice");
    }

    @Test
    void whatIsNotGrantedIsDenied() {
        assertThat(refusal(QueryUser.reader("nobody"), "FROM orders").code()).isEqualTo(ErrorCode.UNKNOWN_TABLE);
        assertThat(refusal(QueryUser.reader("fay", "facts"), "FROM sales").code())
                .isEqualTo(ErrorCode.UNKNOWN_TABLE);
        assertThat(ask(project, QueryUser.reader("fay", "facts"), "SELECT count(*) FROM orders")
                        .plan()
                        .blocks())
                .singleElement()
                .satisfies(block -> {
                    assertThat(block.cube()).contains(QueryPlan.UNNAMED_CUBE);
                    assertThat(block.rows()).isZero();
                });
    }

    /** Each statement fails, or stalls, on a row of the west. */
    @Test
    void noExpressionIsEvaluatedOnAForbiddenRow(@TempDir Path folder) {
        List<String> statements = List.of(
                "SELECT sum(amount) AS s FROM %s WHERE code::INT > 0",
                "SELECT sum(amount) AS s FROM %s WHERE code = 1",
                "SELECT code::INT AS c, sum(amount) FILTER (code::INT = 1) AS s FROM %s GROUP BY 1",
                "SELECT * FROM (SELECT code, count(*) AS n FROM %s GROUP BY 1) WHERE CASE WHEN code = 'secret' THEN error(code) ELSE true END",
                "SELECT count(*) AS n FROM %s WHERE length(repeat('x', CASE WHEN code = 'secret' THEN 9000000000000 ELSE 1 END)) = 1");
        try (Project stale = open(folder)) {
            writeDay(stale, 1, 1);
            for (String sql : statements) {
                String plain = "WITH visible AS MATERIALIZED (FROM east) " + sql.formatted("visible");
                check(project, EAST, CUBE, sql.formatted("orders"), plain);
                check(stale, EAST, MIXED, sql.formatted("orders"), plain);
            }
        }
    }

    @Test
    void aMeasureOverTimeEndsWithTheReadersOwnRows() {
        check(
                project,
                EAST,
                CUBE,
                "SELECT measure(recent) AS r FROM sales",
                "SELECT sum(amount) AS r FROM east WHERE day(ts) = 2");
    }

    @Test
    void aRuleOnAJoinedTableLeavesItsColumnsNull(@TempDir Path folder) {
        QueryUser malls = QueryUser.reader("mel", "malls");
        String sql = "SELECT kind, sum(amount) AS s FROM sales GROUP BY 1";
        String plain = sql.replace("sales", "orders LEFT JOIN (FROM shops WHERE kind = 'mall') USING (shop)");
        check(project, malls, CUBE, sql, plain);
        try (Project changed = open(folder)) {
            writeDay(changed, 1, 1);
            check(changed, malls, MIXED, sql, plain);
            // A second row for a key that only a new day uses. The reader may not see it, so it must not repeat that
            // day's rows.
            changed.text("orders/4.csv", "ts,region,code,shop,email,amount\n2024-01-04 00:00:00,east,1,7,a@b,5\n")
                    .text("shops.csv", "shop,kind\n0,mall\n1,kiosk\n7,mall\n7,kiosk\n");
            check(changed, malls, SOURCE, sql, plain);
        }
    }

    @Test
    void aLookupFollowsItsTable(@TempDir Path folder) {
        String sql = "SELECT region, count(*) AS n FROM orders GROUP BY 1";
        try (Project changed = open(folder)) {
            check(changed, QueryUser.reader("mo", "own"), CUBE, sql, sql.replace("orders", "east"));
            changed.text("managers.csv", "login,region\nmo,west\nmax,north\n");
            check(
                    changed,
                    QueryUser.reader("mo", "own"),
                    CUBE,
                    sql,
                    sql.replace("GROUP", "WHERE region = 'west' GROUP"));
        }
    }

    @Test
    void checkNamesTheDimensionThatARuleLacks() {
        AccessCheck check = project.galena().checkAccess();
        assertThat(check.faults()).isEmpty();
        assertThat(check.slowRules())
                .containsExactly(
                        new AccessCheck.SlowRule("large", "sales", List.of("o.amount")),
                        new AccessCheck.SlowRule("kiosks", "sales", List.of("o.shop")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            orders: {hide: [emial]}              | has no column "emial" to hide. Did you mean
            orders: {rows: "regoin = 'east'"}    | regoin
            orders: {rows: amount}               | is a condition
            orders: {rows: "random() < 0.5"}     | not on random()
            orders: {rows: "true) OR (true"}     | syntax error
            orders: {rows: "region IN (SELECT region FROM shops)"} | lack one of these columns: region
            orders: {rows: "user <> 'bo'"}       | not on
            orders: {rows: }                     | has no value
            orders:                              | Write {}
            order: {}                            | Did you mean "orders"
            sales: {}                            | is a cube
            """)
    void aMistakeInARuleGrantsNothing(String rule, String message, @TempDir Path folder) {
        try (Project broken = new Project(folder).model(MODEL + "  broken:\n    " + rule + "\n")) {
            writeDay(broken, 1, 0);
            broken.text("old.csv", "region\nwest\n")
                    .text("shops.csv", "shop,kind\n0,mall\n")
                    .text("managers.csv", "login,region\nmo,east\n");
            assertThatThrownBy(() -> {
                        throw broken.galena().checkAccess().faults().get("broken");
                    })
                    .hasMessageContaining("galena.yaml:" + (MODEL.lines().count() + 2))
                    .hasMessageContaining(message);
            // The query around a rule must not supply the column that it lacks.
            assertThatThrownBy(() -> ask(
                            broken,
                            QueryUser.reader("bo", "broken"),
                            "SELECT (SELECT count(*) FROM orders) FROM (SELECT 'east' AS regoin)"))
                    .isInstanceOfSatisfying(
                            GalenaException.class,
                            fault -> assertThat(fault.code()).isEqualTo(ErrorCode.INVALID_MODEL));
        }
    }
}
