package dev.galena.server.kylin;

import static io.javalin.http.HandlerType.GET;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.Galena;
import dev.galena.catalog.Event;
import dev.galena.lifecycle.CubeProfile;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.model.CubeDefinition;
import dev.galena.model.TimeRange;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.query.InspectionService;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.Token;
import io.javalin.http.Context;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The routes that describe cubes. In Kylin a cube belongs to a model, so each cube is also shown as a model of the same
 * name.
 */
final class KylinCubes {
    /** How much history is searched for a segment's last build time. A segment that was built earlier shows 0. */
    private static final int EVENTS_SEARCHED = 100_000;

    private final ReloadingProject project;
    private final InspectionService inspections;
    private final Duration timeLimit;

    KylinCubes(ReloadingProject project, InspectionService inspections, Duration timeLimit) {
        this.project = project;
        this.timeLimit = timeLimit;
        this.inspections = inspections;
    }

    void addTo(RouteRegistry routes) {
        get(routes, "/cubes", this::cubes);
        get(routes, "/cubes/{name}", context -> cube(context.pathParam("name")));
        get(routes, "/cubes/{name}/holes", context -> {
            String cube = project.model().requireCube(context.pathParam("name")).name();
            return holes(inspections.segments(cube))
                    .map(gap -> segment(cube, gap).put("status", "NEW"))
                    .toList();
        });
        get(routes, "/cube_desc/{name}/desc", context -> description(inspections.profile(context.pathParam("name"))));
        get(
                routes,
                "/models",
                context -> project.model().cubes().stream().map(this::model).toList());
        get(
                routes,
                "/projects",
                context ->
                        List.of(named(UrlParameters.text(context, "projectName").orElse(projectName()))
                                .put(
                                        "models",
                                        project.model().cubes().stream()
                                                .map(CubeDefinition::name)
                                                .toList())));
    }

    private static void get(RouteRegistry routes, String path, Function<Context, Object> reply) {
        routes.json(GET, KylinApi.PREFIX + path, RouteAccess.READERS, reply);
    }

    static Stream<TimeRange> holes(SegmentListing listing) {
        return listing.gaps().stream().filter(gap -> gap.from().isPresent());
    }

    private List<JsonObject> cubes(Context context) {
        String wanted = Sql.fold(UrlParameters.text(context, "cubeName").orElse(""));
        List<String> names = project.model().cubes().stream()
                .map(CubeDefinition::name)
                .filter(name -> Sql.fold(name).contains(wanted))
                // Kylin matches any part of the name. An exact match comes first, for scripts that take the first
                // result.
                .sorted(Comparator.comparing(name -> !Sql.sameName(name, wanted)))
                .skip(UrlParameters.count(context, "offset", 0))
                .limit(KylinApi.limit(context))
                .toList();
        return inspections.startAll(names, timeLimit, Galena::segments).entrySet().stream()
                .map(cube -> cube(cube.getKey(), cube.getValue()))
                .toList();
    }

    JsonObject cube(String name) {
        return cube(project.model().requireCube(name).name(), () -> inspections.segments(name));
    }

    private JsonObject cube(String name, Supplier<SegmentListing> listing) {
        JsonObject json =
                named(name).put("project", projectName()).put("model", name).put("descriptor", name);
        List<SegmentListing.Entry> segments = List.of();
        try {
            segments = listing.get().segments();
            json.put("status", "READY");
        } catch (GalenaException broken) {
            json.put("status", "DESCBROKEN").put("error", broken.getMessage());
        }
        NavigableMap<String, Long> builds = lastBuilds(project.use(galena -> galena.history(name, EVENTS_SEARCHED)));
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
        return id(cube + "/" + KylinTime.segmentName(range));
    }

    private static JsonObject description(CubeProfile cube) {
        String name = cube.definition().name();
        return named(name)
                .put("model_name", name)
                .put(
                        "dimensions",
                        cube.dimensions(),
                        dimension -> new JsonObject()
                                .put("name", dimension.name())
                                .put("table", name)
                                .put("column", dimension.name())
                                .put("derived", null))
                .put(
                        "measures",
                        cube.definition().measures(),
                        measure -> new JsonObject()
                                .put("name", measure.name())
                                .put("function", function(measure.sql().value())));
    }

    /** Kylin describes a measure as one function of one parameter. A measure in another form is an EXPRESSION. */
    private static JsonObject function(String sql) {
        List<Token> tokens = Token.of(sql);
        String function = "EXPRESSION";
        String argument = sql;
        if (isUnfilteredCall(tokens)) {
            boolean distinct = tokens.get(2).is("distinct");
            function = tokens.get(0).text().toUpperCase(Locale.ROOT) + (distinct ? "_DISTINCT" : "");
            argument = sql.substring(
                            tokens.get(distinct ? 2 : 1).end(),
                            tokens.get(tokens.size() - 1).start())
                    .strip();
        }
        boolean constant = argument.matches("\\*|\\d*");
        return new JsonObject()
                .put("expression", function)
                .put(
                        "parameter",
                        new JsonObject()
                                .put("type", constant ? "constant" : "column")
                                .put("value", constant ? "1" : argument))
                .put("sql", sql);
    }

    private static boolean isUnfilteredCall(List<Token> tokens) {
        return tokens.size() > 2
                && tokens.get(0).kind() == Token.Kind.WORD
                && tokens.get(1).is("(")
                && tokens.get(tokens.size() - 1).is(")")
                && IntStream.range(1, tokens.size())
                        .noneMatch(index -> tokens.get(index - 1).is(")")
                                && tokens.get(index).is("filter"));
    }

    /** Gives the cube's view as the fact table, so a client that generates SQL from the model writes no joins. */
    private JsonObject model(CubeDefinition cube) {
        return named(cube.name())
                .put("project", projectName())
                .put("fact_table", KylinQueries.SCHEMA + "." + cube.name())
                .put("lookups", List.of());
    }

    private String projectName() {
        return String.valueOf(project.model().directory().getFileName());
    }

    private static JsonObject named(String name) {
        return new JsonObject().put("uuid", id(name)).put("name", name);
    }

    private static String id(String name) {
        return UUID.nameUUIDFromBytes(Sql.fold(name).getBytes(UTF_8)).toString();
    }
}
