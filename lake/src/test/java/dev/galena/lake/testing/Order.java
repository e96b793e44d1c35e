package dev.galena.lake.testing;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * A row of an {@link OrdersTable}, whose columns are {@code id}, {@code dt}, {@code shop} and {@code amount}.
 *
 * @param day counted from 1 on the first of January 2024, or {@link #UNDATED} for a NULL date
 */
public record Order(long id, int day, int shop, long amount) {
    public static final int UNDATED = 0;
    public static final int SHOPS = 4;

    /** So many orders of a day, with the ids from {@code day * 1000}. */
    public static List<Order> ofDay(int day, int count) {
        return ofDay(day, 0, count);
    }

    /** The orders of a day with the ids from {@code day * 1000 + from} to before {@code day * 1000 + to}. */
    public static List<Order> ofDay(int day, int from, int to) {
        return LongStream.range(day * 1000L + from, day * 1000L + to)
                .mapToObj(id -> new Order(id, day, (int) (id % SHOPS), id * 7 % 101))
                .toList();
    }

    public static LocalDate date(int day) {
        return LocalDate.of(2024, 1, 1).plusDays(day - 1);
    }

    /** A query for at least one order, which DuckDB and Spark both run. */
    public static String select(Collection<Order> orders) {
        return "SELECT CAST(id AS BIGINT) AS id, CAST(dt AS DATE) AS dt, CAST(shop AS INT) AS shop,"
                + " CAST(amount AS BIGINT) AS amount FROM (VALUES "
                + orders.stream().map(Order::values).collect(Collectors.joining(", "))
                + ") AS t(id, dt, shop, amount)";
    }

    /** Parses lines that hold a file's name and the four components, with tabs between them. */
    static Map<String, List<Order>> byFile(String lines) {
        Map<String, List<Order>> files = new TreeMap<>();
        lines.lines()
                .map(line -> line.split("\t"))
                .forEach(row -> files.computeIfAbsent(row[0], file -> new ArrayList<>())
                        .add(new Order(
                                Long.parseLong(row[1]),
                                Integer.parseInt(row[2]),
                                Integer.parseInt(row[3]),
                                Long.parseLong(row[4]))));
        return files;
    }

    private String values() {
        return "(" + id + ", " + (day == UNDATED ? "NULL" : "'" + date(day) + "'") + ", " + shop + ", " + amount + ")";
    }
}
