package dev.galena.bench.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * The times of one query, in nanoseconds.
 *
 * @param fromMemory whether each timed answer came from memory; empty if the protocol does not tell
 * @param reference the times of the peer that checked every answer
 * @param peers the times of the peers that the report shows, by name
 * @param repeats how many of the timed statements had been asked before
 */
public record QueryTimings(
        String name,
        LatencySamples galena,
        List<Boolean> fromMemory,
        LatencySamples reference,
        Map<String, LatencySamples> peers,
        int repeats) {
    /** Times statements of a query, and checks each answer against the reference. */
    public static QueryTimings measure(
            BenchQuery query,
            RandomLiterals literals,
            RunLimits limits,
            Function<String, TimedAnswer> galena,
            Peer reference) {
        int earlierRepeats = literals.repeats();
        LatencySamples ours = new LatencySamples();
        LatencySamples theirs = new LatencySamples();
        List<Boolean> fromMemory = new ArrayList<>();
        limits.repeat(() -> {
            String sql = literals.statement(query);
            TimedAnswer answer = galena.apply(sql);
            ours.add(answer.nanos());
            answer.fromMemory().ifPresent(fromMemory::add);
            answer.result().requireSameRows(theirs.time(() -> reference.answer().apply(sql)), sql);
        });
        BenchRun.progress(query.name() + ": " + NumberText.time(ours.median()) + ", " + reference.name() + " "
                + NumberText.time(theirs.median()));
        return new QueryTimings(query.name(), ours, fromMemory, theirs, Map.of(), literals.repeats() - earlierRepeats);
    }

    LatencySamples peer(String peer) {
        return Objects.requireNonNull(peers.get(peer));
    }

    public QueryTimings withPeers(List<PeerSample> samples) {
        Map<String, LatencySamples> all = new LinkedHashMap<>(peers);
        samples.forEach(sample -> all.put(sample.peer(), sample.times()));
        return new QueryTimings(name, galena, fromMemory, reference, all, repeats);
    }

    /** The same timings, with the reference also listed as a peer. */
    public QueryTimings withReferenceAsPeer(String peer) {
        return withPeers(List.of(new PeerSample(peer, Map.of(), reference)));
    }

    /** The geometric mean of how many times faster Galena is. */
    public static double speedup(List<QueryTimings> timings, String peer) {
        return Math.exp(timings.stream()
                .mapToDouble(timing -> Math.log(timing.peer(peer).median() / timing.galena.median()))
                .average()
                .orElseThrow());
    }

    /** The geometric mean of Galena's medians. */
    public static double meanTime(List<QueryTimings> timings) {
        LatencySamples medians = new LatencySamples();
        timings.forEach(timing -> medians.add((long) timing.galena.median()));
        return medians.geometricMean();
    }

    public static void print(List<QueryTimings> timings, MarkdownReport report) {
        Set<String> peers = timings.get(0).peers.keySet();
        List<String> header = new ArrayList<>(List.of("query", "runs", "from memory", "median", "p99"));
        List<String> mean = new ArrayList<>(List.of("geometric mean", "", "", NumberText.time(meanTime(timings)), ""));
        for (String peer : peers) {
            header.addAll(List.of(peer, "speed-up"));
            mean.addAll(List.of("", NumberText.ratio(speedup(timings, peer))));
        }
        List<List<String>> rows = new ArrayList<>();
        for (QueryTimings timing : timings) {
            List<String> row = new ArrayList<>(List.of(
                    timing.name,
                    NumberText.count(timing.galena.count()),
                    timing.fromMemory.isEmpty() ? "" : NumberText.count(Collections.frequency(timing.fromMemory, true)),
                    NumberText.time(timing.galena.median()),
                    NumberText.time(timing.galena.percentile(99))));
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
