package dev.galena.server.kylin;

import static io.javalin.http.HandlerType.POST;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.galena.query.Answer;
import dev.galena.query.ClientDialect;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.Route;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.JsonObject;
import dev.galena.server.format.ValueFormatter;
import dev.galena.server.http.HttpConnection;
import dev.galena.server.http.HttpResponses;
import dev.galena.server.http.JsonBody;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.http.StreamedResponse;
import dev.galena.server.project.ServerLimits;
import dev.galena.server.query.QueryService;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The routes that Kylin's drivers use to run queries. */
final class KylinQueries {
    private final QueryService queries;
    private final ServerLimits limits;

    KylinQueries(QueryService queries, ServerLimits limits) {
        this.queries = queries;
        this.limits = limits;
    }

    void addTo(RouteRegistry routes) {
        routes.add(POST, KylinApi.PREFIX + "/query", RouteAccess.READERS, this::query);
        routes.add(POST, KylinApi.PREFIX + "/query/prestate", RouteAccess.READERS, this::query);
    }

    private void query(Context context) throws IOException {
        JsonBody body = JsonBody.of(context, limits.requestBytes());
        String sql = KylinSyntax.rewrite(body.requireText("sql"));
        long limit = body.integer("limit").orElse(0L);
        long offset = body.integer("offset").orElse(0L);
        QueryRequest request = QueryRequest.of(
                        queries.paged(sql, limit, offset),
                        body.objects("params").stream()
                                .map(KylinType::parameter)
                                .toArray())
                .withDialect(ClientDialect.KYLIN);
        StreamedResponse reply = new StreamedResponse(context, HttpResponses.JSON);
        try (Answer answer = queries.start(
                RequestAuthenticator.user(context), request, new HttpConnection(context)::isDisconnected)) {
            // kylinpy ignores isException once the status is 200, so a late error must break the connection.
            reply.endOrDisconnect(write(reply.writer(), answer));
        }
    }

    private static Optional<GalenaException> write(Writer out, Answer answer) throws IOException {
        try (JsonGenerator json = ValueFormatter.JSON.createGenerator(out)) {
            json.writeStartObject();
            ValueFormatter.writeFields(
                    json,
                    new JsonObject()
                            .put("columnMetas", answer.columns(), KylinQueries::column)
                            .fields());
            json.writeArrayFieldStart("results");
            Optional<GalenaException> fault = AnswerJson.drain(answer, rows -> {
                for (List<@Nullable Object> row : rows) {
                    json.writeStartArray();
                    for (Object value : row) {
                        json.writeString(KylinType.format(value));
                    }
                    json.writeEndArray();
                }
            });
            json.writeEndArray();
            ValueFormatter.writeFields(json, outcome(answer, fault).fields());
            json.writeEndObject();
            return fault;
        }
    }

    private static JsonObject outcome(Answer answer, Optional<GalenaException> fault) {
        QueryPlan plan = answer.plan();
        return new JsonObject()
                .put(
                        "cube",
                        plan.blocks().stream()
                                .flatMap(block -> block.cube().stream())
                                .distinct()
                                .map(cube -> "CUBE[name=" + cube + "]")
                                .collect(Collectors.joining(",")))
                .put("affectedRowCount", 0)
                .put("isException", fault.isPresent())
                .put("exceptionMessage", fault.map(GalenaException::getMessage))
                .put("duration", answer.elapsed().toMillis())
                .put(
                        "totalScanCount",
                        plan.blocks().stream().mapToLong(QueryPlan.Block::rows).sum())
                .put("partial", false)
                .put("pushDown", plan.route() == Route.SOURCE)
                .put("route", plan.route().word())
                .put("approximate", plan.approximate());
    }

    private static JsonObject column(Field column) {
        KylinType type = KylinType.of(column.type());
        return new JsonObject()
                .put("label", column.name())
                .put("name", column.name())
                .put("schemaName", null)
                .put("catelogName", null)
                .put("tableName", null)
                .put("columnType", type.type().getVendorTypeNumber())
                .put("columnTypeName", type.type().getName())
                .put("precision", type.precision())
                .put("scale", type.scale())
                .put("displaySize", type.precision())
                .put("isNullable", 1)
                .put("autoIncrement", false)
                .put("caseSensitive", true)
                .put("searchable", false)
                .put("currency", false)
                .put("signed", column.type().isNumber())
                .put("readOnly", true)
                .put("writable", false)
                .put("definitelyWritable", false);
    }
}
