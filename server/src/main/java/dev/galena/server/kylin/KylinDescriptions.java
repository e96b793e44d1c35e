package dev.galena.server.kylin;

import static dev.galena.server.kylin.KylinApi.get;
import static dev.galena.server.kylin.KylinApi.named;

import dev.galena.lifecycle.CubeProfile;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.query.QueryRequest;
import dev.galena.server.auth.User;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.UrlParameters;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.query.InspectionService;
import dev.galena.server.query.QueryService;
import dev.galena.server.query.Visibility;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import io.javalin.http.Context;
import java.util.List;
import java.util.Optional;

/**
 * The routes that describe the design of cubes. In Kylin a cube belongs to a model, so each cube is also shown as a
 * model of the same name. Its fact table is the cube's view, so a client that generates SQL from it writes no joins.
 */
final class KylinDescriptions {
    private final ReloadingProject project;
    private final InspectionService inspections;
    private final QueryService queries;
    private final Visibility visibility;

    KylinDescriptions(
            ReloadingProject project, InspectionService inspections, QueryService queries, Visibility visibility) {
        this.visibility = visibility;
        this.project = project;
        this.inspections = inspections;
        this.queries = queries;
    }

    void addTo(RouteRegistry routes) {
        get(routes, "/cube_desc/{name}", context -> List.of(cube(context)));
        get(routes, "/cube_desc/{name}/desc", context -> cube(context));
        get(routes, "/model/{name}", context -> detailedModel(context));
        get(routes, "/models", this::models);
        get(routes, "/projects", this::projects);
    }

    private CubeProfile profile(Context context) {
        User user = RequestAuthenticator.user(context);
        String name = visibility.requireCube(user, context.pathParam("name")).name();
        return visibility.profile(user, () -> inspections.profile(name));
    }

    private KylinMeasures measures(Context context, CubeProfile cube) {
        return new KylinMeasures(
                cube,
                queries
                        .describe(
                                RequestAuthenticator.user(context),
                                QueryRequest.of("SELECT * FROM "
                                        + Sql.name(cube.definition().name())))
                        .stream()
                        .map(Field::name)
                        .toList());
    }

    private JsonObject cube(Context context) {
        CubeProfile cube = profile(context);
        String name = cube.definition().name();
        return named(name)
                .put("model_name", name)
                .put("description", cube.definition().description().orElse(""))
                .put(
                        "dimensions",
                        cube.dimensions(),
                        dimension -> new JsonObject()
                                .put("name", dimension.name())
                                .put("table", name)
                                .put("column", dimension.name())
                                .put("derived", null))
                .put("measures", cube.storedMeasures(), measures(context, cube)::describe);
    }

    private List<JsonObject> models(Context context) {
        Optional<String> wanted = UrlParameters.text(context, "modelName");
        return visibility.cubes(RequestAuthenticator.user(context)).stream()
                .filter(cube -> Sql.sameName(cube.name(), wanted.orElse(cube.name())))
                .skip(UrlParameters.count(context, "offset", 0))
                .limit(KylinApi.limit(context))
                .map(this::model)
                .toList();
    }

    private JsonObject model(CubeDefinition cube) {
        return named(cube.name())
                .put("description", cube.description().orElse(""))
                .put("project", KylinApi.projectName(project.model()))
                .put("fact_table", KylinApi.SCHEMA + "." + cube.name())
                .put("lookups", List.of());
    }

    private JsonObject detailedModel(Context context) {
        CubeProfile cube = profile(context);
        String name = cube.definition().name();
        List<String> columns =
                cube.dimensions().stream().map(CubeProfile.Attribute::name).toList();
        return model(cube.definition())
                .put("dimensions", List.of(new JsonObject().put("table", name).put("columns", columns)))
                .put("metrics", measures(context, cube).columns())
                .put("filter_condition", "")
                .put(
                        "partition_desc",
                        new JsonObject()
                                .put("partition_date_column", name + "." + columns.get(0))
                                .put("partition_type", "APPEND"));
    }

    private List<JsonObject> projects(Context context) {
        Model model = project.model();
        return List.of(named(UrlParameters.text(context, "projectName").orElse(KylinApi.projectName(model)))
                .put(
                        "models",
                        visibility.cubes(RequestAuthenticator.user(context)).stream()
                                .map(CubeDefinition::name)
                                .toList()));
    }
}
