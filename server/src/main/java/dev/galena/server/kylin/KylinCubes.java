package dev.galena.server.kylin;

import static dev.galena.server.kylin.KylinApi.get;

import dev.galena.Galena;
import dev.galena.catalog.Event;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.model.CubeDefinition;
import dev.galena.model.TimeRange;
import dev.galena.server.auth.User;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.query.InspectionService;
import dev.galena.server.query.Visibility;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import io.javalin.http.Context;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The routes that list cubes, their segments and their gaps. */
final class KylinCubes {
    /** How much history is searched for a segment's last build time. A segment that was built earlier shows 0. */
    private static final int EVENTS_SEARCHED = 100_000;

    private final ReloadingProject project;
    private final InspectionService inspections;
    private final Visibility visibility;
    private final Duration timeLimit;

    KylinCubes(ReloadingProject project, InspectionService inspections, Visibility visibility, Duration timeLimit) {
        this.visibility = visibility;
        this.project = project;
        this.timeLimit = timeLimit;
        this.inspections = inspections;
    }

    void addTo(RouteRegistry routes) {
        get(routes, "/cubes", this::cubes);
        get(routes, "/cubes/{name}", context -> cube(RequestAuthenticator.user(context), context.pathParam("name")));
        get(routes, "/cubes/{name}/holes", context -> {
            User user = RequestAuthenticator.user(context);
            String cube =
                    visibility.requireCube(user, context.pathParam("name")).name();
            return holes(visibility.segments(user, () -> inspections.segments(cube)))
                    .map(gap -> segment(cube, gap).put("status", "NEW"))
                    .toList();
        });
    }

    static Stream<TimeRange> holes(SegmentListing listing) {
        return listing.gaps().stream().filter(gap -> gap.from().isPresent());
    }

    private List<JsonObject> cubes(Context context) {
        String wanted = Sql.fold(UrlParameters.text(context, "cubeName").orElse(""));
        User user = RequestAuthenticator.user(context);
        List<String> names = visibility.cubes(user).stream()
                .map(CubeDefinition::name)
                .filter(name -> Sql.fold(name).contains(wanted))
                // Kylin matches any part of the name. An exact match comes first, for scripts that take the first
                // result.
                .sorted(Comparator.comparing(name -> !Sql.sameName(name, wanted)))
                .skip(UrlParameters.count(context, "offset", 0))
                .limit(KylinApi.limit(context))
                .toList();
        return inspections.startAll(names, timeLimit, Galena::segments).entrySet().stream()
                .map(cube -> cube(user, cube.getKey(), cube.getValue()))
                .toList();
    }

    JsonObject cube(User user, String name) {
        return cube(user, visibility.requireCube(user, name).name(), () -> inspections.segments(name));
    }

    private JsonObject cube(User user, String name, Supplier<SegmentListing> listing) {
        JsonObject json = KylinApi.named(name)
                .put("project", KylinApi.projectName(project.model()))
                .put("model", name)
                .put("descriptor", name);
        List<SegmentListing.Entry> segments = List.of();
        try {
            segments = visibility.segments(user, listing).segments();
            json.put("status", "READY");
        } catch (GalenaException broken) {
            json.put("status", "DESCBROKEN").put("error", broken.getMessage());
        }
        NavigableMap<String, Long> builds = lastBuilds(
                visibility.isLimited(user) ? List.of() : project.use(galena -> galena.history(name, EVENTS_SEARCHED)));
        return json.put(
                        "size_kb",
                        segments.stream().mapToLong(SegmentListing.Entry::bytes).sum() / 1024)
                .put(
                        "input_records_count",
                        segments.stream()
                                .mapToLong(SegmentListing.Entry::sourceRows)
                                .sum())
                .put(
                        "segments",
                        segments.stream()
                                .filter(segment -> segment.range().from().isPresent())
                                .toList(),
                        segment -> segment(name, segment.range())
                                .put("status", "READY")
                                .put("size_kb", segment.bytes() / 1024)
                                .put("input_records", segment.sourceRows())
                                .put(
                                        "last_build_time",
                                        builds
                                                .subMap(
                                                        segment.range().from().orElseThrow(),
                                                        segment.range().to().orElseThrow())
                                                .values()
                                                .stream()
                                                .max(Comparator.naturalOrder())
                                                .orElse(0L)));
    }

    /** The time of the last build or merge, keyed by the start of its range. */
    private static NavigableMap<String, Long> lastBuilds(List<Event> history) {
        NavigableMap<String, Long> builds = new TreeMap<>();
        history.stream()
                .filter(event -> event.action().matches("built|merged"))
                .forEach(event -> event.range()
                        .from()
                        .ifPresent(from ->
                                builds.put(from, Instant.parse(event.at()).toEpochMilli())));
        return builds;
    }

    private static JsonObject segment(String cube, TimeRange range) {
        return new JsonObject()
                .put("uuid", segmentId(cube, range))
                .put("name", KylinTime.segmentName(range))
                .put("date_range_start", range.from().map(KylinTime::parse).map(KylinTime::milliseconds))
                .put("date_range_end", range.to().map(KylinTime::parse).map(KylinTime::milliseconds))
                .put("size_kb", 0)
                .put("input_records", 0)
                .put("last_build_time", 0);
    }

    static String segmentId(String cube, TimeRange range) {
        return KylinApi.id(cube + "/" + KylinTime.segmentName(range));
    }
}
