package dev.galena.cli.demo;

import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;

/** Generates the demo's tables. Every value is a hash of its row's number, so each run gives the same data. */
public final class DemoData implements AutoCloseable {
    static final String ORDERS = "data/dwd_fact_orders";

    private static final LocalDate FIRST_DAY = LocalDate.of(2024, 1, 1);

    private final Path data;
    private final int ordersPerDay;
    private final Engine engine;

    public DemoData(Path project, int ordersPerDay) {
        data = project.resolve("data");
        this.ordersPerDay = ordersPerDay;
        engine = new Engine(ZoneId.of("UTC"), 1L << 29, project.resolve(".spill"));
    }

    static LocalDate day(int number) {
        return FIRST_DAY.plusDays(number);
    }

    public void writeDimensions() {
        write(data.resolve("dim_channel.csv"), """
                SELECT * FROM (VALUES (1, 'app'), (2, 'web'), (3, 'mini program'), (4, 'store'))
                  t(channel_id, channel)""");
        write(data.resolve("dim_category.csv"), """
                SELECT * FROM (VALUES
                  (1, 'Phones', 'Electronics'), (2, 'Laptops', 'Electronics'), (3, 'Audio', 'Electronics'),
                  (4, 'Tea', 'Grocery'), (5, 'Snacks', 'Grocery'), (6, 'Fruit', 'Grocery'),
                  (7, 'Shoes', 'Clothing'), (8, 'Coats', 'Clothing'), (9, 'Shirts', 'Clothing'),
                  (10, 'Kitchen', 'Home'), (11, 'Bedding', 'Home'), (12, 'Lighting', 'Home'))
                  t(category_id, category_name, department)""");
        write(data.resolve("dim_region.csv"), """
                SELECT * FROM (VALUES
                  (1, 'Zhejiang', 'Hangzhou', '杭州'), (2, 'Guangdong', 'Shenzhen', '深圳'),
                  (3, 'Guangdong', 'Guangzhou', '广州'), (4, 'Sichuan', 'Chengdu', '成都'),
                  (5, 'Jiangsu', 'Nanjing', '南京'), (6, 'Jiangsu', 'Suzhou', '苏州'),
                  (7, 'Zhejiang', 'Ningbo', '宁波'), (8, 'Hubei', 'Wuhan', '武汉'),
                  (9, 'Sichuan', 'Mianyang', '绵阳'), (10, 'Heilongjiang', 'Harbin', '哈尔滨'))
                  t(region_id, province, city, city_zh)""");
        write(data.resolve("dim_product.parquet"), """
                SELECT i::INTEGER AS product_id, 'Product ' || i AS product_name FROM range(1, 1201) t(i)""");
    }

    /** Writes or rewrites one day, without the given number of its last orders. */
    public void writeOrders(int day, int leftOut) {
        long first = (long) day * ordersPerDay;
        write(data.resolveSibling(ORDERS + "/dt=" + day(day) + "/part-0.parquet"), """
                SELECT i AS order_id, %s AS user_id, %s AS product_id, (product_id - 1) // 100 + 1 AS category_id,
                  %s AS region_id, %s AS channel_id, (%s * 0.01 + 5)::DECIMAL(12,2) AS pay_amount,
                  %s + to_seconds((i - %s) * 86400 // %s) AS order_ts
                FROM range(%s, %s) t(i)""".formatted(
                        skewed("user", 4 * ordersPerDay),
                        skewed("product", 1200),
                        skewed("region", 10),
                        skewed("channel", 4),
                        skewed("amount", 50_000),
                        Sql.value(Optional.of(day(day).toString()), SqlType.TIMESTAMP),
                        first,
                        ordersPerDay,
                        first,
                        first + ordersPerDay - leftOut));
    }

    /** Returns SQL for a number from 1 to the bound. Small numbers are more common. */
    private static String skewed(String salt, int bound) {
        String uniform = "(hash(hash(i, " + Sql.text(salt) + ")) % 1000000 / 1e6)";
        return "(floor(" + uniform + " * " + uniform + " * " + bound + ")::INTEGER + 1)";
    }

    private void write(Path file, String select) {
        try (Session session = engine.session()) {
            Files.createDirectories(Objects.requireNonNull(file.getParent()));
            session.execute("COPY (" + select + ") TO " + Sql.text(file.toString()));
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    @Override
    public void close() {
        engine.close();
    }
}
