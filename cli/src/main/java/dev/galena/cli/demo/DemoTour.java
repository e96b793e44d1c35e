package dev.galena.cli.demo;

import dev.galena.Galena;
import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextTable;
import dev.galena.cli.output.UpdateOutput;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryResult;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.JsonObject;
import dev.galena.server.format.ReportJson;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Runs and explains the steps of the demo. It opens the project as a server does, measures every figure that it prints, and compares every answer with the
 * source's.
 */
public final class DemoTour {
    private static final int DAYS = 30;
    private static final int CORRECTED_DAY = 9;
    private static final int TIMED_RUNS = 5;

    private static final String BY_DEPARTMENT = """
            SELECT c.department, count(*) AS orders, sum(o.pay_amount) AS gmv
            FROM dwd_fact_orders o JOIN dim_category c USING (category_id)
            GROUP BY c.department ORDER BY gmv DESC""";
    private static final String BUYERS = """
            SELECT r.city, r.city_zh, count(DISTINCT o.user_id) AS buyers
            FROM dwd_fact_orders o JOIN dim_region r USING (region_id)
            GROUP BY ALL ORDER BY buyers DESC, r.city LIMIT 4""";
    private static final String TOTAL = "SELECT count(*) AS orders, sum(pay_amount) AS gmv FROM dwd_fact_orders";
    private static final String TOTAL_AND_LARGEST =
            "SELECT count(*) AS orders, sum(pay_amount) AS gmv, max(pay_amount) AS largest FROM dwd_fact_orders";

    private final StandardStreams streams;
    private final UpdateOptions options;
    private final int ordersPerDay;
    private final List<JsonObject> syncs = new ArrayList<>();
    private final List<JsonObject> queries = new ArrayList<>();

    public DemoTour(StandardStreams streams, UpdateOptions options, int ordersPerDay) {
        this.streams = streams;
        this.options = options;
        this.ordersPerDay = ordersPerDay;
    }

    /** Runs the demo in a folder that {@link DemoFolder} has prepared, and returns its measurements. */
    public JsonObject run(Path folder) {
        try (DemoData data = new DemoData(folder, ordersPerDay);
                Galena galena = Galena.open(folder, Galena.Options.DEFAULT.withServing(true))) {
            heading("1. Make up a warehouse: " + HumanUnits.count((long) DAYS * ordersPerDay) + " orders in " + DAYS
                    + " daily Parquet files, and 4 dimension tables");
            data.writeDimensions();
            for (int day = 0; day < DAYS; day++) {
                streams.showProgress("Writing " + DemoData.day(day));
                data.writeOrders(day, 0);
            }
            streams.printEscaped("It is in " + folder + ", with its model in galena.yaml.");

            heading("\n2. Build the cube: galena sync");
            sync(galena);

            heading("\n3. Ask in plain SQL. The cuboids are in memory, as they are in a server");
            streams.showProgress("Warming up");
            galena.awaitCuboids();
            int warmUp = DemoWarmUp.run(galena, DAYS);
            heading("Java has been warmed up on " + HumanUnits.count(warmUp, "other statement")
                    + ". No result is cached, and no network is timed.\n"
                    + "A repeat and the source are each the median of " + TIMED_RUNS
                    + " runs. A single command starts Java anew, and takes longer.");
            compare(galena, BY_DEPARTMENT);
            streams.println("");
            compare(galena, BUYERS);

            heading("\n4. A new day arrives. Before any sync the answer has it, read from the source");
            data.writeOrders(DAYS, 0);
            awaitListing(galena);
            compare(galena, TOTAL);
            heading("\n   galena sync reads only that day");
            sync(galena);

            int withdrawn = ordersPerDay / 10;
            heading("\n5. An old day is corrected: " + HumanUnits.count(withdrawn) + " orders of "
                    + DemoData.day(CORRECTED_DAY) + " are withdrawn. galena sync reads only that day");
            data.writeOrders(CORRECTED_DAY, withdrawn);
            sync(galena);
            streams.println("");
            compare(galena, TOTAL_AND_LARGEST);
        }
        return new JsonObject()
                .put("project", folder.toAbsolutePath().normalize().toString())
                .put("syncs", syncs)
                .put("queries", queries);
    }

    private void heading(String text) {
        streams.println(text + "\n");
        streams.flush();
    }

    /** A server lists the source again only when its last listing is older than the model's {@code freshness}. */
    private static void awaitListing(Galena galena) {
        new CompletableFuture<Boolean>()
                .completeOnTimeout(true, galena.model().freshness().toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private void sync(Galena galena) {
        long startedAt = System.nanoTime();
        UpdateReport report = galena.sync(options).requireSuccess();
        UpdateOutput.print(streams, report, false, Duration.ofNanos(System.nanoTime() - startedAt));
        syncs.add(ReportJson.of(report));
    }

    private void compare(Galena galena, String sql) {
        heading(sql);
        QueryResult first = galena.query(sql);
        QueryResult repeat = median(galena, QueryRequest.of(sql));
        QueryResult source = median(galena, QueryRequest.of(sql).withSourceOnly(true));
        requireSame(first, source);
        requireSame(repeat, source);
        TextTable.of(streams, first.columns()).print(first.rows());
        streams.println("Source:     " + HumanUnits.time(source.elapsed()) + ", with the same answer");
        streams.println("First time: " + describe(first, source));
        streams.println("Repeated:   " + describe(repeat, source));
        queries.add(new JsonObject()
                .put("sql", sql)
                .put("route", repeat.route().word())
                .put("from_memory", repeat.fromMemory())
                .put("first_elapsed_ms", AnswerJson.milliseconds(first.elapsed()))
                .put("elapsed_ms", AnswerJson.milliseconds(repeat.elapsed()))
                .put("source_elapsed_ms", AnswerJson.milliseconds(source.elapsed())));
    }

    private static void requireSame(QueryResult cube, QueryResult source) {
        if (!cube.columns().equals(source.columns()) || !cube.rows().equals(source.rows())) {
            throw new GalenaException(
                    ErrorCode.INTERNAL, "The cube answered " + cube.rows() + ", but the source " + source.rows() + ".");
        }
    }

    private static String describe(QueryResult answer, QueryResult source) {
        double speedup =
                (double) source.elapsed().toNanos() / (double) answer.elapsed().toNanos();
        return String.format(
                Locale.ROOT,
                speedup < 10 ? "%s, %.1f times as fast (route %s, %s)" : "%s, %,.0f times as fast (route %s, %s)",
                HumanUnits.time(answer.elapsed()),
                speedup,
                answer.route().word(),
                answer.fromMemory() ? "from memory" : "from the files");
    }

    private static QueryResult median(Galena galena, QueryRequest request) {
        return IntStream.range(0, TIMED_RUNS)
                .mapToObj(run -> galena.query(request))
                .sorted(Comparator.comparing(QueryResult::elapsed))
                .toList()
                .get(TIMED_RUNS / 2);
    }
}
