package dev.galena.server.rest;

import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.galena.model.CubeDefinition;
import dev.galena.query.Answer;
import dev.galena.query.QueryRequest;
import dev.galena.query.Queryable;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.CsvOutput;
import dev.galena.server.format.JsonObject;
import dev.galena.server.format.XlsxOutput;
import dev.galena.server.http.HttpConnection;
import dev.galena.server.http.HttpResponses;
import dev.galena.server.http.JsonBody;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.StreamedResponse;
import dev.galena.server.project.ReloadingProject;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.QueryService;
import dev.galena.server.query.Visibility;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** SQL over HTTP. */
final class QueryRoutes {
    private static final Set<String> FIELDS = Set.of("sql", "params", "source", "format", "max_rows");

    private final ReloadingProject project;
    private final QueryService queries;
    private final RecentStatements recent;
    private final Visibility visibility;
    private final ServerLimits limits;

    QueryRoutes(
            ReloadingProject project,
            QueryService queries,
            RecentStatements recent,
            Visibility visibility,
            ServerLimits limits) {
        this.visibility = visibility;
        this.recent = recent;
        this.project = project;
        this.queries = queries;
        this.limits = limits;
    }

    void addTo(RouteRegistry routes) {
        routes.add(POST, "/api/query", RouteAccess.READERS, this::query);
        routes.json(
                POST,
                "/api/explain",
                RouteAccess.READERS,
                context -> AnswerJson.of(queries.explain(RequestAuthenticator.user(context), request(body(context)))));
        routes.json(
                GET,
                "/api/tables",
                RouteAccess.READERS,
                context -> new JsonObject()
                        .put(
                                "tables",
                                queries.queryables(RequestAuthenticator.user(context)),
                                table -> table(table, visibility.isLimited(RequestAuthenticator.user(context)))));
    }

    private JsonObject table(Queryable table, boolean limited) {
        return new JsonObject()
                .put("name", table.name())
                .put("cube", table.cube())
                .put("description", table.description())
                .put(
                        "columns",
                        table.columns(),
                        column -> JsonObject.of(column).put("description", table.descriptionOf(column)))
                .put(
                        "measures",
                        limited
                                ? table.measures().stream()
                                        .map(Queryable.Measure::name)
                                        .toList()
                                : measures(table.name()))
                .put("measure_details", table.measures(), MeasureJson::of)
                .put("error", table.fault().map(JsonObject::of));
    }

    private List<String> measures(String name) {
        return project.model().cube(name).stream()
                .flatMap(cube -> cube.measures().stream())
                .map(CubeDefinition.MeasureEntry::name)
                .toList();
    }

    private JsonBody body(Context context) {
        return JsonBody.of(context, limits.requestBytes()).allowOnly(FIELDS);
    }

    private static QueryRequest request(JsonBody body) {
        return QueryRequest.of(body.requireText("sql"), body.values("params").toArray())
                .withSourceOnly(body.flag("source"))
                .withMaxRows(body.integer("max_rows").orElse(Long.MAX_VALUE));
    }

    private void query(Context context) throws IOException {
        JsonBody body = body(context);
        String format = body.text("format").orElse("json");

        if (!format.matches("json|csv|xlsx")) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "\"format\" is json, csv or xlsx.");
        }
        QueryRequest request = request(body);
        recent.add(RequestAuthenticator.user(context), request);
        if (format.equals("xlsx")) {
            // One row too many is enough to refuse it.
            request = request.withMaxRows(Math.min(request.maxRows(), XlsxOutput.MAX_ROWS + 1L));
        }
        try (Answer answer = queries.start(
                RequestAuthenticator.user(context), request, new HttpConnection(context)::isDisconnected)) {
            if (format.equals("json")) {
                StreamedResponse reply = new StreamedResponse(context, HttpResponses.JSON);
                reply.end(AnswerJson.write(reply.writer(), answer));
                return;
            }
            context.header("Galena-Route", answer.plan().route().word());
            context.header("Galena-Approximate", String.valueOf(answer.plan().approximate()));
            boolean csv = format.equals("csv");
            StreamedResponse reply = new StreamedResponse(context, csv ? "text/csv; charset=utf-8" : XlsxOutput.TYPE);
            reply.endOrDisconnect(csv ? CsvOutput.write(reply.writer(), answer) : XlsxOutput.write(reply, answer));
        }
    }
}
