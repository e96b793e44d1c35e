package dev.galena.server.rest;

import dev.galena.catalog.QueryLog;
import dev.galena.lifecycle.CubeProfile;
import dev.galena.query.QueryPlan;
import dev.galena.query.Route;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.JsonObject;
import dev.galena.sql.Sql;
import dev.galena.sql.Token;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Statistics from the query log: hits and misses for each cube, and the slowest and most missed queries. */
final class QueryLogSummary {
    private static final int SHAPES_SHOWN = 50;

    private final List<QueryLog.Entry> entries;

    private final boolean redacted;

    QueryLogSummary(List<QueryLog.Entry> entries) {
        this(entries, false);
    }

    private QueryLogSummary(List<QueryLog.Entry> entries, boolean redacted) {
        this.entries = entries;
        this.redacted = redacted;
    }

    /** A reader's own statements, without what their plans leave out under access rules. */
    static QueryLogSummary ofReader(List<QueryLog.Entry> entries, String user, List<String> cubes) {
        return new QueryLogSummary(
                entries.stream()
                        .filter(entry -> entry.user().filter(user::equals).isPresent())
                        .map(entry -> new QueryLog.Entry(
                                entry.shape(),
                                entry.route(),
                                entry.cube().map(cube -> cubes.contains(cube) ? cube : QueryPlan.UNNAMED_CUBE),
                                List.of(),
                                false,
                                false,
                                List.of(),
                                false,
                                0,
                                0,
                                entry.micros(),
                                Optional.empty(),
                                Optional.empty(),
                                entry.scansFacts(),
                                entry.stopped(),
                                entry.user()))
                        .toList(),
                true);
    }

    long hits(String cube) {
        return servedBy(cube).count();
    }

    /**
     * The log does not always say which cube a missed query was meant for. It then counts for each cube whose name or fact table it
     * mentions.
     */
    long misses(CubeProfile cube) {
        String name = cube.definition().name();
        String facts = cube.tables().get(0).table();
        return entries.stream()
                .filter(entry -> !isHit(entry))
                .filter(entry -> entry.cube()
                        .map(meant -> Sql.sameName(meant, name))
                        .orElseGet(() -> Token.of(entry.shape()).stream()
                                .anyMatch(token -> token.isName(name) || token.isName(facts))))
                .count();
    }

    /** Keyed by the cuboid's dimensions, without the time dimension. */
    Map<Set<String>, Long> hitsByCuboid(CubeProfile cube) {
        Set<String> stored = cube.cuboids().stream()
                .flatMap(cuboid -> cuboid.dimensions().stream())
                .collect(Collectors.toSet());
        return servedBy(cube.definition().name())
                .filter(entry -> entry.segments() > 0)
                .collect(Collectors.groupingBy(
                        entry ->
                                entry.cuboid().stream().filter(stored::contains).collect(Collectors.toSet()),
                        Collectors.counting()));
    }

    /** A block is no hit if another part of its statement scanned the facts, since the statement was then no faster. */
    private static boolean isHit(QueryLog.Entry entry) {
        return entry.cube().isPresent() && !entry.route().equals(Route.SOURCE.word()) && !entry.scansFacts();
    }

    private Stream<QueryLog.Entry> servedBy(String cube) {
        return entries.stream()
                .filter(QueryLogSummary::isHit)
                .filter(entry ->
                        entry.cube().filter(name -> Sql.sameName(name, cube)).isPresent());
    }

    /** @param statements a statement that can be run, for some of the shapes */
    JsonObject json(Map<String, String> statements) {
        Function<List<QueryLog.Entry>, JsonObject> json =
                runs -> summary(runs).put("sql", statements.get(runs.get(0).shape()));
        return new JsonObject()
                .put("logged", entries.size())
                .put("slow", top(entries.stream(), Comparator.comparingDouble(QueryLogSummary::meanMicros)), json)
                .put(
                        "missed",
                        top(
                                entries.stream().filter(entry -> entry.cube().isEmpty()),
                                Comparator.comparingInt(List::size)),
                        json);
    }

    private static List<List<QueryLog.Entry>> top(Stream<QueryLog.Entry> some, Comparator<List<QueryLog.Entry>> order) {
        return some
                .collect(Collectors.groupingBy(QueryLog.Entry::shape, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .sorted(order.reversed())
                .limit(SHAPES_SHOWN)
                .toList();
    }

    private static double meanMicros(List<QueryLog.Entry> runs) {
        return runs.stream().mapToLong(QueryLog.Entry::micros).average().orElseThrow();
    }

    private JsonObject summary(List<QueryLog.Entry> runs) {
        QueryLog.Entry latest = runs.get(runs.size() - 1);
        return new JsonObject()
                .put("shape", latest.shape())
                .put("count", runs.size())
                .put(
                        "users",
                        runs.stream()
                                .flatMap(run -> run.user().stream())
                                .distinct()
                                .sorted()
                                .toList())
                .put("mean_ms", AnswerJson.milliseconds(Duration.ofNanos(Math.round(meanMicros(runs) * 1000))))
                .put(
                        "max_ms",
                        AnswerJson.milliseconds(Duration.ofNanos(runs.stream()
                                        .mapToLong(QueryLog.Entry::micros)
                                        .max()
                                        .orElseThrow()
                                * 1000)))
                .put("stopped", runs.stream().filter(QueryLog.Entry::stopped).count())
                .put("route", latest.route())
                .put("cube", latest.cube())
                .put("cuboid", latest.cuboid())
                .put("rows_read", redacted ? null : latest.rows())
                .put("reason", latest.reason())
                .put("advice", latest.advice());
    }
}
