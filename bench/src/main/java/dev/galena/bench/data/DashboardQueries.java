package dev.galena.bench.data;

import static dev.galena.bench.data.OrdersData.CATEGORIES;
import static dev.galena.bench.data.OrdersData.CHANNELS;
import static dev.galena.bench.data.OrdersData.LEVELS;
import static dev.galena.bench.data.OrdersData.PAYMENTS;
import static dev.galena.bench.data.OrdersData.REGIONS;

import dev.galena.bench.harness.BenchQuery;
import java.util.List;

/** The panels of a sales dashboard, from the apex cuboid to the base. */
public final class DashboardQueries {
    public static final List<BenchQuery> QUESTIONS = List.of(
            new BenchQuery("totals", "dt", randomLiterals -> """
                    SELECT count(*) AS orders, sum(amount) AS gmv, avg(amount) AS basket FROM orders WHERE %s
                    """.formatted(randomLiterals.days(40, 100))),
            new BenchQuery("daily trend", "dt", randomLiterals -> """
                    SELECT dt, count(*) AS orders, sum(amount) AS gmv FROM orders WHERE %s GROUP BY dt ORDER BY dt
                    """.formatted(randomLiterals.days(30, 90))),
            new BenchQuery(
                    "channel share", "dt, channel", randomLiterals -> """
                    SELECT channel, sum(amount) AS gmv, sum(amount) / sum(sum(amount)) OVER () AS share
                    FROM orders WHERE %s GROUP BY channel ORDER BY channel
                    """.formatted(randomLiterals.days(30, 90))),
            new BenchQuery("top regions", "dt, region", randomLiterals -> """
                    SELECT region, sum(amount) AS gmv, count(*) AS orders FROM orders WHERE %s
                    GROUP BY region ORDER BY gmv DESC, region LIMIT 10
                    """.formatted(randomLiterals.days(40, 100))),
            new BenchQuery("a category by week", "dt, category", randomLiterals ->
                    """
                    SELECT CAST(date_trunc('week', dt) AS DATE) AS week, sum(amount) AS gmv FROM orders
                    WHERE %s AND category = %s GROUP BY week ORDER BY week
                    """.formatted(randomLiterals.days(80, 100), randomLiterals.one(CATEGORIES))),
            new BenchQuery("payments by level", "dt, payment, user_level", randomLiterals ->
                    """
                    SELECT payment, user_level, count(*) AS orders, avg(amount) AS basket FROM orders
                    WHERE %s GROUP BY payment, user_level ORDER BY payment, user_level
                    """.formatted(randomLiterals.days(20, 40))),
            new BenchQuery("channels of three regions", "dt, region, channel", randomLiterals ->
                    """
                    SELECT region, channel, sum(amount) AS gmv FROM orders WHERE %s AND region IN (%s)
                    GROUP BY region, channel ORDER BY region, channel
                    """.formatted(randomLiterals.days(80, 100), randomLiterals.some(3, REGIONS))),
            new BenchQuery("a channel's part of each category", "dt, category, channel", randomLiterals ->
                    """
                    SELECT category, sum(amount) AS gmv, sum(CASE WHEN channel = %s THEN amount END) AS in_channel
                    FROM orders WHERE %s GROUP BY category ORDER BY category
                    """.formatted(randomLiterals.one(CHANNELS), randomLiterals.days(20, 40))),
            new BenchQuery("a region's top categories", "dt, region, category", randomLiterals ->
                    """
                    SELECT category, sum(amount) AS gmv FROM orders WHERE %s AND region = %s
                    GROUP BY category ORDER BY gmv DESC, category LIMIT 10
                    """.formatted(randomLiterals.days(80, 100), randomLiterals.one(REGIONS))),
            new BenchQuery("region by category heat map", "dt, region, category", randomLiterals ->
                    """
                    SELECT region, category, sum(amount) AS gmv FROM orders WHERE %s
                    GROUP BY region, category ORDER BY region, category
                    """.formatted(randomLiterals.days(20, 40))),
            new BenchQuery("best sellers of a channel", "dt, region, category, channel", randomLiterals ->
                    """
                    SELECT region, category, sum(amount) AS gmv FROM orders WHERE %s AND channel = %s
                    GROUP BY region, category ORDER BY gmv DESC, region, category LIMIT 20
                    """.formatted(randomLiterals.days(20, 40), randomLiterals.one(CHANNELS))),
            new BenchQuery(
                    "a segment's trend", "dt, region, channel, payment, user_level", randomLiterals -> """
                    SELECT dt, count(*) AS orders, sum(amount) AS gmv FROM orders
                    WHERE %s AND region IN (%s) AND channel = %s AND payment <> %s AND user_level IN (%s)
                    GROUP BY dt ORDER BY dt
                    """.formatted(
                                    randomLiterals.days(50, 70),
                                    randomLiterals.some(5, REGIONS),
                                    randomLiterals.one(CHANNELS),
                                    randomLiterals.one(PAYMENTS),
                                    randomLiterals.some(2, LEVELS))),
            new BenchQuery("drill-down on all five", "dt, " + OrdersData.DIMENSIONS, randomLiterals -> """
                    SELECT channel, payment, user_level, count(*) AS orders, sum(amount) AS gmv FROM orders
                    WHERE %s AND region = %s AND category IN (%s)
                    GROUP BY channel, payment, user_level ORDER BY channel, payment, user_level
                    """.formatted(
                    randomLiterals.days(20, 40), randomLiterals.one(REGIONS), randomLiterals.some(3, CATEGORIES))));

    private DashboardQueries() {}

    public static BenchQuery question(String name) {
        return QUESTIONS.stream()
                .filter(benchQuery -> benchQuery.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
