package dev.galena.bench.data;

import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table with many skewed, independent integer dimensions, {@code d1} and up, in {@code dt=} folders. */
public record EventsData(String name, List<Integer> cardinalities, int days, long rowsPerDay) {
    /** A project whose cube has every dimension, and leaves the choice of cuboids to Galena. */
    public Path project(BenchRun bench) throws IOException {
        Path source = bench.source(name, days + " days of " + select(0), table -> {
            try (PlainDuckDb duck = new PlainDuckDb()) {
                for (int day = 0; day < days; day++) {
                    duck.copy(select(day), OrdersData.clearDay(table, day));
                }
            }
        });
        return bench.newProject(name, """
                tables:
                  events: {path: data}
                cubes:
                  activity:
                    from: events
                    time: dt
                    dimensions: [%s]
                    measures:
                      event_count: count(*)
                      total: sum(amount)
                """.formatted(Sql.list(numbers(), number -> "d" + number)), source);
    }

    private List<Integer> numbers() {
        return IntStream.rangeClosed(1, cardinalities.size()).boxed().toList();
    }

    private String select(int day) {
        return "SELECT i AS event_id, "
                + Sql.list(
                        numbers(),
                        number -> "CAST(" + SeededSql.skewed(number, cardinalities.get(number - 1))
                                + " AS INTEGER) AS d" + number)
                + (", CAST(" + SeededSql.skewed(0, 100_000) + " * 0.01 AS DECIMAL(18,2)) AS amount")
                + (" FROM range(" + day * rowsPerDay + ", " + (day + 1) * rowsPerDay + ") AS numbers(i)");
    }

    public static PlainDuckDb parquet(Path project) {
        return new PlainDuckDb()
                .execute("CREATE VIEW events AS FROM " + PlainDuckDb.partitions(project.resolve("data")));
    }

    /**
     * A query for the top 20 groups by some dimensions, with an equality filter on some others, over at least half of
     * the days.
     */
    public BenchQuery topGroups(List<Integer> groups, List<Integer> filters) {
        String by = Sql.list(groups, number -> "d" + number);
        String where = Sql.list(filters, number -> "d" + number);
        return new BenchQuery(
                "by " + by + (filters.isEmpty() ? "" : " for one " + where),
                "dt, " + by + (filters.isEmpty() ? "" : ", " + where),
                literals -> "SELECT " + by + ", count(*) AS events, sum(amount) AS total FROM events WHERE "
                        + OrdersData.days(literals, days / 2, days, days)
                        + filters.stream()
                                .map(number -> " AND d" + number + " = "
                                        + literals.between(0, cardinalities.get(number - 1) - 1))
                                .collect(Collectors.joining())
                        + " GROUP BY " + by + " ORDER BY total DESC, " + by + " LIMIT 20");
    }
}
