package dev.galena.testing;

import java.nio.file.Path;
import java.time.LocalDate;

/** A small orders warehouse with a day in each folder, NULLs, and keys that match nothing. */
public final class Shop {
    public static final String MODEL = """
            tables:
              orders: {path: orders, computed: {order_hour: hour(ts)}}
              categories: {path: categories.parquet}
              regions: {path: regions.parquet}
            cubes:
              sales:
                from: |
                  orders o
                  LEFT JOIN categories c ON o.category_id = c.category_id
                  LEFT JOIN regions r ON o.region_id = r.region_id
                time: {column: o.dt}
                dimensions: [o.channel, o.quantity, c.department, r.city]
                derived: [c.category_name]
                measures:
                  orders: count(*)
                  gmv: sum(o.amount)
                  cheapest: min(o.amount)
                  latest: max(o.ts)
                  buyers: count(DISTINCT o.buyer)
                  products: count(DISTINCT o.product_id)
                  spread: stddev(o.amount)
                  large: sum(o.amount) FILTER (WHERE o.amount > 50)
                  pairs: count(DISTINCT o.buyer, o.product_id)
                  rough: approx_count_distinct(o.order_id)
                  middle: approx_quantile(o.amount, 0.5)
                  closing: {sql: sum(o.amount), over_time: last}
                  opening_buyers: {sql: count(DISTINCT o.buyer), over_time: first}
            """;

    private Shop() {}

    /** Writes the given number of days, from 2024-01-01 on. */
    public static Project create(Path folder, int days) {
        Project project = new Project(folder).model(MODEL);
        project.write(
                "categories.parquet",
                "SELECT i::INT category_id, 'cat' || i category_name, 'dept' || i % 3 department FROM range(6) t(i)");
        project.write(
                "regions.parquet", "SELECT i::INT region_id, ['杭州', 'Paris', '', NULL][i + 1] city FROM range(4) t(i)");
        for (int day = 0; day < days; day++) {
            writeDay(project, LocalDate.of(2024, 1, 1).plusDays(day).toString(), 0);
        }
        return project.view("orders", "SELECT *, hour(ts) order_hour FROM '@/orders/*/*.parquet'")
                .view("categories", "FROM '@/categories.parquet'")
                .view("regions", "FROM '@/regions.parquet'");
    }

    /** Writes a day's 200 rows. Another version gives other rows. */
    public static void writeDay(Project project, String day, int version) {
        project.write(
                "orders/dt=" + day + "/part.parquet", """
                SELECT (DATE '$day' - DATE '2024-01-01') * 1000 + i order_id,
                    CASE WHEN h % 17 > 0 THEN 'u' || (h // 7) % 300 END buyer,
                    ((h // 11) % 40)::BIGINT - 3 product_id,
                    nullif((h // 13) % 8, 7)::INT category_id,
                    ((h // 19) % 5)::INT region_id,
                    ['web', 'app', NULL][((h // 23) % 3)::INT + 1] channel,
                    ((h // 29) % 3)::INT + 1 quantity,
                    CASE WHEN h % 31 > 0 THEN ((h // 37) % 10000 / 100)::DECIMAL(10, 2) END amount,
                    TIMESTAMP '$day' + to_seconds(i * 431) ts
                FROM (SELECT i, (hash(i || '$day' || $version) >> 1)::BIGINT h FROM range(200) t(i))""".replace("$day", day).replace("$version", "" + version));
    }
}
