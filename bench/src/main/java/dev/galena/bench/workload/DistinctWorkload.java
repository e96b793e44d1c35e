package dev.galena.bench.workload;

import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.Peer;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PeerSample;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.QueryTimings;
import dev.galena.bench.harness.RunLimits;
import dev.galena.query.Route;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.FastAggregation;
import org.roaringbitmap.RoaringBitmap;

/** Exact distinct users over 30 to 100 days. */
final class DistinctWorkload {
    static final BenchQuery TOTAL = new BenchQuery(
            "users in total",
            "dt",
            literals ->
                    "SELECT count(DISTINCT user_id) AS users FROM orders WHERE " + OrdersData.days(literals, 30, 100));
    static final BenchQuery BY_REGION = new BenchQuery(
            "users by region",
            "dt, region",
            literals -> "SELECT region, count(DISTINCT user_id) AS users FROM orders WHERE "
                    + OrdersData.days(literals, 30, 100) + " GROUP BY region ORDER BY region");
    private static final Pattern RANGE = Pattern.compile("dt >= DATE '(.{10})' AND dt < DATE '(.{10})'");

    private DistinctWorkload() {}

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        List<QueryTimings> timings = new ArrayList<>();
        try (PlainDuckDb parquet = OrdersData.parquet(project.data());
                PeerComparison comparison = new PeerComparison(
                        project.folder(), Route.CUBE, new RunLimits(10, 200, Duration.ofSeconds(4)))) {
            comparison.prepare(List.of(TOTAL, BY_REGION), bench.report());
            NavigableMap<LocalDate, DayUsers> days = readUsers(project, parquet);
            for (BenchQuery query : List.of(TOTAL, BY_REGION)) {
                Peer reference = reference(days, project.orders().users(), query.equals(BY_REGION));
                timings.add(comparison.run(query, reference, List.of(PeerSample.onParquet(parquet, query))));
            }
        }
        QueryTimings.print(timings, bench.report());
        for (QueryTimings timing : timings) {
            bench.report()
                    .atLeast(
                            "Distinct " + timing.name() + ": speed-up over DuckDB on Parquet",
                            QueryTimings.speedup(List.of(timing), PeerSample.PARQUET),
                            200,
                            NumberText::ratio);
        }
    }

    /** A day's users, and its users by region, where each region has its own range of numbers. */
    private record DayUsers(RoaringBitmap all, RoaringBitmap byRegion) {}

    private static NavigableMap<LocalDate, DayUsers> readUsers(OrdersProject project, PlainDuckDb duck) {
        long users = project.orders().users();
        NavigableMap<LocalDate, DayUsers> days = new TreeMap<>();
        for (int day = 0; day < OrdersData.DAYS; day++) {
            long[] numbers =
                    duck.longs("SELECT CAST(substr(user_id, 3) AS INTEGER) + CAST(substr(region, 8) AS INTEGER) * "
                            + users + " FROM read_parquet(" + Sql.file(OrdersData.file(project.data(), day)) + ")");
            days.put(
                    OrdersData.date(day),
                    new DayUsers(
                            bitmap(LongStream.of(numbers).map(number -> number % users)),
                            bitmap(LongStream.of(numbers))));
        }
        return days;
    }

    private static RoaringBitmap bitmap(LongStream numbers) {
        return RoaringBitmap.bitmapOfUnordered(
                numbers.mapToInt(Math::toIntExact).toArray());
    }

    /**
     * Returns the peer that checks the answers. The source takes seconds for each, and no summary table can add up
     * distinct counts. So it unites the sets of users that were read from each day of the source.
     */
    private static Peer reference(NavigableMap<LocalDate, DayUsers> days, long users, boolean byRegion) {
        return new Peer("sets of users", sql -> {
            var range = RANGE.matcher(sql).results().findFirst().orElseThrow();
            RoaringBitmap all = FastAggregation.or(
                    days.subMap(LocalDate.parse(range.group(1)), LocalDate.parse(range.group(2))).values().stream()
                            .map(day -> byRegion ? day.byRegion() : day.all())
                            .iterator());
            List<List<@Nullable Object>> rows = new ArrayList<>();
            if (byRegion) {
                for (int region = 0; region < OrdersData.REGIONS.size(); region++) {
                    rows.add(List.of(
                            OrdersData.REGIONS.get(region),
                            all.rangeCardinality(region * users, (region + 1) * users)));
                }
            } else {
                rows.add(List.of(all.getLongCardinality()));
            }
            return new ComparableResult(List.of(), rows);
        });
    }
}
