package dev.galena.bench.harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The times of one query, in nanoseconds.
 *
 * @param inMemoryAfter the time from the first query until all came from memory
 * @param reference the times of the peer that checked every answer
 * @param peers the times of the slow peers, by name
 * @param repeats how many of the timed statements had been run before
 */
public record QueryTimings(
        String name,
        LatencySamples galena,
        double cold,
        double inMemoryAfter,
        LatencySamples reference,
        Map<String, LatencySamples> peers,
        int repeats) {
    LatencySamples peer(String peer) {
        return Objects.requireNonNull(peers.get(peer));
    }

    /** The same timings, with the reference also listed as a peer. */
    public QueryTimings withReferenceAsPeer(String peer) {
        Map<String, LatencySamples> all = new LinkedHashMap<>(peers);
        all.put(peer, reference);
        return new QueryTimings(name, galena, cold, inMemoryAfter, reference, all, repeats);
    }

    /** The geometric mean of how many times faster Galena is. */
    public static double speedup(List<QueryTimings> timings, String peer) {
        return Math.exp(timings.stream()
                .mapToDouble(timing -> Math.log(timing.peer(peer).median() / timing.galena.median()))
                .average()
                .orElseThrow());
    }

    public static void print(List<QueryTimings> timings, MarkdownReport report) {
        Set<String> peers = timings.get(0).peers.keySet();
        List<String> header = new ArrayList<>(List.of("query", "runs", "median", "p99", "cold", "in memory after"));
        List<String> mean = new ArrayList<>(List.of("geometric mean", "", "", "", "", ""));
        for (String peer : peers) {
            header.addAll(List.of(peer, "speed-up"));
            mean.addAll(List.of("", NumberText.ratio(speedup(timings, peer))));
        }
        List<List<String>> rows = new ArrayList<>();
        for (QueryTimings timing : timings) {
            List<String> row = new ArrayList<>(List.of(
                    timing.name,
                    NumberText.count(timing.galena.count()),
                    NumberText.time(timing.galena.median()),
                    NumberText.time(timing.galena.percentile(99)),
                    NumberText.time(timing.cold),
                    NumberText.time(timing.inMemoryAfter)));
            for (String peer : peers) {
                row.add(NumberText.time(timing.peer(peer).median()));
                row.add(NumberText.ratio(speedup(List.of(timing), peer)));
            }
            rows.add(row);
        }
        rows.add(mean);
        report.table(header, rows);
        report.note("Timed statements that had been asked before: "
                + timings.stream().mapToInt(QueryTimings::repeats).sum() + " of "
                + timings.stream().mapToInt(timing -> timing.galena.count()).sum() + ".");
    }
}
