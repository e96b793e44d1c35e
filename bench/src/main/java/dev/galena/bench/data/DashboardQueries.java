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
    public static final List<BenchQuery> ALL = List.of(
            new BenchQuery("totals", "dt", literals -> """
                    SELECT count(*) AS orders, sum(amount) AS gmv, avg(amount) AS basket FROM orders WHERE %s
                    """.formatted(OrdersData.days(literals, 40, 100))),
            new BenchQuery("daily trend", "dt", literals -> """
                    SELECT dt, count(*) AS orders, sum(amount) AS gmv FROM orders WHERE %s GROUP BY dt ORDER BY dt
                    """.formatted(OrdersData.days(literals, 30, 90))),
            new BenchQuery(
                    "channel share", "dt, channel", literals -> """
                    SELECT channel, sum(amount) AS gmv, sum(amount) / sum(sum(amount)) OVER () AS share
                    FROM orders WHERE %s GROUP BY channel ORDER BY channel
                    """.formatted(OrdersData.days(literals, 30, 90))),
            new BenchQuery("top regions", "dt, region", literals -> """
                    SELECT region, sum(amount) AS gmv, count(*) AS orders FROM orders WHERE %s
                    GROUP BY region ORDER BY gmv DESC, region LIMIT 10
                    """.formatted(OrdersData.days(literals, 40, 100))),
            new BenchQuery("a category by week", "dt, category", literals ->
                    """
                    SELECT CAST(date_trunc('week', dt) AS DATE) AS week, sum(amount) AS gmv FROM orders
                    WHERE %s AND category = %s GROUP BY week ORDER BY week
                    """.formatted(OrdersData.days(literals, 80, 100), literals.literal(CATEGORIES))),
            new BenchQuery("payments by level", "dt, payment, user_level", literals ->
                    """
                    SELECT payment, user_level, count(*) AS orders, avg(amount) AS basket FROM orders
                    WHERE %s GROUP BY payment, user_level ORDER BY payment, user_level
                    """.formatted(OrdersData.days(literals, 20, 40))),
            new BenchQuery("channels of three regions", "dt, region, channel", literals ->
                    """
                    SELECT region, channel, sum(amount) AS gmv FROM orders WHERE %s AND region IN (%s)
                    GROUP BY region, channel ORDER BY region, channel
                    """.formatted(OrdersData.days(literals, 80, 100), literals.literalList(3, REGIONS))),
            new BenchQuery("a channel's part of each category", "dt, category, channel", literals ->
                    """
                    SELECT category, sum(amount) AS gmv, sum(CASE WHEN channel = %s THEN amount END) AS in_channel
                    FROM orders WHERE %s GROUP BY category ORDER BY category
                    """.formatted(literals.literal(CHANNELS), OrdersData.days(literals, 20, 40))),
            new BenchQuery("a region's top categories", "dt, region, category", literals ->
                    """
                    SELECT category, sum(amount) AS gmv FROM orders WHERE %s AND region = %s
                    GROUP BY category ORDER BY gmv DESC, category LIMIT 10
                    """.formatted(OrdersData.days(literals, 80, 100), literals.literal(REGIONS))),
            new BenchQuery("region by category heat map", "dt, region, category", literals ->
                    """
                    SELECT region, category, sum(amount) AS gmv FROM orders WHERE %s
                    GROUP BY region, category ORDER BY region, category
                    """.formatted(OrdersData.days(literals, 20, 40))),
            new BenchQuery("best sellers of a channel", "dt, region, category, channel", literals ->
                    """
                    SELECT region, category, sum(amount) AS gmv FROM orders WHERE %s AND channel = %s
                    GROUP BY region, category ORDER BY gmv DESC, region, category LIMIT 20
                    """.formatted(OrdersData.days(literals, 20, 40), literals.literal(CHANNELS))),
            new BenchQuery("a segment's trend", "dt, region, channel, payment, user_level", literals -> """
                    SELECT dt, count(*) AS orders, sum(amount) AS gmv FROM orders
                    WHERE %s AND region IN (%s) AND channel = %s AND payment <> %s AND user_level IN (%s)
                    GROUP BY dt ORDER BY dt
                    """.formatted(
                            OrdersData.days(literals, 50, 70),
                            literals.literalList(5, REGIONS),
                            literals.literal(CHANNELS),
                            literals.literal(PAYMENTS),
                            literals.literalList(2, LEVELS))),
            new BenchQuery("drill-down on all five", "dt, " + OrdersData.DIMENSIONS, literals -> """
                    SELECT channel, payment, user_level, count(*) AS orders, sum(amount) AS gmv FROM orders
                    WHERE %s AND region = %s AND category IN (%s)
                    GROUP BY channel, payment, user_level ORDER BY channel, payment, user_level
                    """.formatted(
                            OrdersData.days(literals, 20, 40),
                            literals.literal(REGIONS),
                            literals.literalList(3, CATEGORIES))));

    private DashboardQueries() {}

    public static BenchQuery named(String name) {
        return ALL.stream()
                .filter(query -> query.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
