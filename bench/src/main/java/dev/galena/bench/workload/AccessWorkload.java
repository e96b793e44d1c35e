package dev.galena.bench.workload;

import dev.galena.Galena;
import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.data.OrdersData;
import dev.galena.bench.data.OrdersProject;
import dev.galena.bench.data.SharedProjects;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PeerComparison;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.bench.harness.RunLimits;
import dev.galena.model.Model;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryResult;
import dev.galena.query.QueryUser;
import dev.galena.query.Route;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a row rule over a dimension adds to the dashboard's queries. */
final class AccessWorkload {
    private static final List<String> OWN_REGIONS = OrdersData.REGIONS.subList(0, 17);
    private static final String CONDITION = "region IN (" + Sql.list(OWN_REGIONS, Sql::text) + ")";
    private static final String ACCESS = """
            access:
              listed:
                orders: {rows: "%s"}
              looked_up:
                orders: {rows: "region IN (SELECT region FROM managers WHERE login = current_user)"}
            """.formatted(CONDITION);

    /** One way to ask a statement. */
    private record Asker(String name, Function<String, QueryRequest> request) {
        static Asker reader(String name, String group) {
            return new Asker(name, sql -> QueryRequest.of(sql).withUser(QueryUser.reader("ann", group)));
        }
    }

    private static final Asker UNFILTERED = new Asker("all rows", QueryRequest::of);
    private static final Asker BY_HAND = new Asker("condition by hand", sql -> QueryRequest.of(byHand(sql)));
    private static final List<Asker> READERS =
            List.of(Asker.reader("rule", "listed"), Asker.reader("rule with a lookup", "looked_up"));
    private static final List<Asker> ASKERS =
            Stream.concat(Stream.of(UNFILTERED, BY_HAND), READERS.stream()).toList();

    private AccessWorkload() {}

    private static String byHand(String sql) {
        return sql.replace("WHERE ", "WHERE " + CONDITION + " AND ");
    }

    static void run(BenchRun bench, SharedProjects projects) throws IOException {
        OrdersProject project = projects.orders();
        Path model = project.folder().resolve(Model.FILE_NAME);
        String original = Files.readString(model);
        Files.writeString(
                project.folder().resolve("managers.csv"),
                OWN_REGIONS.stream()
                        .map(region -> "ann," + region + "\n")
                        .collect(Collectors.joining("", "login,region\n", "")));
        Files.writeString(model, original.replace("tables:\n", "tables:\n  managers: {path: managers.csv}\n") + ACCESS);
        Map<String, Map<Asker, LatencySamples>> times = new LinkedHashMap<>();
        try (Galena galena = PeerComparison.openServing(project.folder());
                PlainDuckDb parquet = OrdersData.parquet(project.data())) {
            galena.awaitCuboids();
            RandomLiterals warmUp = RandomLiterals.warmUp(1);
            for (BenchQuery query : DashboardQueries.ALL) {
                String sql = warmUp.statement(query);
                ComparableResult.of(galena.query(READERS.get(0).request().apply(sql)))
                        .requireSameRows(parquet.query(byHand(sql)), sql);
                measure(galena, query, warmUp);
            }
            DashboardQueries.ALL.forEach(
                    query -> times.put(query.name(), measure(galena, query, RandomLiterals.varied(1))));
        } finally {
            Files.writeString(model, original);
        }
        report(times, bench.report());
    }

    /** The askers take turns on each statement, and a different one is first each time. */
    private static Map<Asker, LatencySamples> measure(Galena galena, BenchQuery query, RandomLiterals literals) {
        Map<Asker, LatencySamples> times = new HashMap<>();
        List<Asker> turns = new ArrayList<>(ASKERS);
        RunLimits.DEFAULT.repeat(() -> {
            String sql = literals.statement(query);
            Collections.rotate(turns, 1);
            Map<Asker, ComparableResult> answers = new HashMap<>();
            for (Asker asker : turns) {
                QueryRequest request = asker.request().apply(sql);
                QueryResult answer = times.computeIfAbsent(asker, key -> new LatencySamples())
                        .time(() -> galena.query(request));
                answers.put(asker, PeerComparison.requireRoute(answer, Route.CUBE, sql));
            }
            READERS.forEach(reader -> Objects.requireNonNull(answers.get(reader))
                    .requireSame(Objects.requireNonNull(answers.get(BY_HAND)), sql));
        });
        return times;
    }

    private static double median(Map<Asker, LatencySamples> times, Asker asker) {
        return Objects.requireNonNull(times.get(asker)).median();
    }

    private static void report(Map<String, Map<Asker, LatencySamples>> times, MarkdownReport report) {
        report.table(
                Stream.concat(Stream.of("query"), ASKERS.stream().map(Asker::name))
                        .toList(),
                times.entrySet().stream()
                        .map(query -> Stream.concat(
                                        Stream.of(query.getKey()),
                                        ASKERS.stream().map(asker -> NumberText.time(median(query.getValue(), asker))))
                                .toList())
                        .toList());
        for (Asker reader : READERS) {
            for (Asker peer : List.of(BY_HAND, UNFILTERED)) {
                double logarithm = times.values().stream()
                        .mapToDouble(query -> Math.log(median(query, reader) / median(query, peer)))
                        .average()
                        .orElseThrow();
                report.atMost(
                        "Access: time under a " + reader.name() + ", against " + peer.name(),
                        Math.exp(logarithm),
                        1.2,
                        NumberText::ratio);
            }
        }
    }
}
