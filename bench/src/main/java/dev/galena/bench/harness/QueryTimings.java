package dev.galena.bench.harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The times of one question.
 *
 * @param settling the time from the first query until all came from memory
 * @param reference the times of the peer that checked every answer
 * @param peers the times of the slow peers, by name
 * @param repeats the timed statements that had been asked before
 */
public record QueryTimings(
        String name,
        LatencySamples galena,
        double cold,
        double settling,
        LatencySamples reference,
        Map<String, LatencySamples> peers,
        int repeats) {
    LatencySamples peer(String peer) {
        return Objects.requireNonNull(peers.get(peer));
    }

    /** The same lap, with the reference shown as a peer. */
    public QueryTimings showingReference(String peer) {
        Map<String, LatencySamples> all = new LinkedHashMap<>(peers);
        all.put(peer, reference);
        return new QueryTimings(name, galena, cold, settling, reference, all, repeats);
    }

    /** The geometric mean of how many times faster Galena is. */
    public static double speedup(List<QueryTimings> laps, String peer) {
        return Math.exp(laps.stream()
                .mapToDouble(queryTimings -> Math.log(queryTimings.peer(peer).median() / queryTimings.galena.median()))
                .average()
                .orElseThrow());
    }

    public static void print(List<QueryTimings> laps, MarkdownReport report) {
        Set<String> peers = laps.get(0).peers.keySet();
        List<String> header = new ArrayList<>(List.of("query", "runs", "median", "p99", "cold", "in memory after"));
        List<String> mean = new ArrayList<>(List.of("geometric mean", "", "", "", "", ""));
        for (String peer : peers) {
            header.addAll(List.of(peer, "speed-up"));
            mean.addAll(List.of("", NumberText.times(speedup(laps, peer))));
        }
        List<List<String>> rows = new ArrayList<>();
        for (QueryTimings queryTimings : laps) {
            List<String> row = new ArrayList<>(List.of(
                    queryTimings.name,
                    NumberText.count(queryTimings.galena.count()),
                    NumberText.time(queryTimings.galena.median()),
                    NumberText.time(queryTimings.galena.percentile(99)),
                    NumberText.time(queryTimings.cold),
                    NumberText.time(queryTimings.settling)));
            for (String peer : peers) {
                row.add(NumberText.time(queryTimings.peer(peer).median()));
                row.add(NumberText.times(speedup(List.of(queryTimings), peer)));
            }
            rows.add(row);
        }
        rows.add(mean);
        report.table(header, rows);
        report.note("Timed statements that had been asked before: "
                + laps.stream().mapToInt(QueryTimings::repeats).sum() + " of "
                + laps.stream()
                        .mapToInt(queryTimings -> queryTimings.galena.count())
                        .sum() + ".");
    }
}
