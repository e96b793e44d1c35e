package dev.galena.server.kylin;

import static dev.galena.server.kylin.KylinApi.get;

import dev.galena.query.Queryable;
import dev.galena.server.format.JsonObject;
import dev.galena.server.http.RequestAuthenticator;
import dev.galena.server.http.RouteRegistry;
import dev.galena.server.query.QueryService;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import io.javalin.http.Context;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The routes that list tables and cube views: in JDBC's form for drivers, and in the form of Kylin's source tables. */
final class KylinTables {
    private static final String CATALOG = "defaultCatalog";

    private final QueryService queries;

    KylinTables(QueryService queries) {
        this.queries = queries;
    }

    void addTo(RouteRegistry routes) {
        get(
                routes,
                "/tables_and_columns",
                context -> readable(context).map(KylinTables::table).toList());
        get(
                routes,
                "/tables",
                context -> readable(context).map(KylinTables::sourceTable).toList());
        get(routes, "/tables/{project}/{name}", context -> sourceTable(require(context, context.pathParam("name"))));
    }

    private Stream<Queryable> readable(Context context) {
        return queries.queryables(RequestAuthenticator.user(context)).stream()
                .filter(table -> table.fault().isEmpty());
    }

    private Queryable require(Context context, String name) {
        Queryable found = queries.queryables(RequestAuthenticator.user(context)).stream()
                .filter(table ->
                        Sql.sameName(name, table.name()) || Sql.sameName(name, KylinApi.SCHEMA + "." + table.name()))
                .findFirst()
                .orElseThrow(() ->
                        new GalenaException(ErrorCode.NOT_FOUND, "There is no table \"" + name + "\" in galena.yaml."));
        if (found.fault().isPresent()) {
            throw found.fault().get();
        }
        return found;
    }

    private static JsonObject sourceTable(Queryable table) {
        List<Field> columns = table.columns();
        return KylinApi.named(table.name())
                .put("database", KylinApi.SCHEMA)
                .put("table_type", table.cube() ? "VIRTUAL_VIEW" : "EXTERNAL_TABLE")
                .put(
                        "columns",
                        IntStream.range(0, columns.size()).boxed().toList(),
                        index -> new JsonObject()
                                .put("id", String.valueOf(index + 1))
                                .put("name", columns.get(index).name())
                                .put("comment", table.descriptionOf(columns.get(index)))
                                .put(
                                        "datatype",
                                        KylinType.of(columns.get(index).type()).declaration()));
    }

    /** Kylin's JDBC driver refuses any field that it does not know. */
    private static JsonObject table(Queryable table) {
        List<Field> columns = table.columns();
        return tableName(table)
                .put("table_TYPE", "TABLE")
                .put("remarks", table.description())
                .put("columns", IntStream.range(0, columns.size()).boxed().toList(), index -> {
                    KylinType type = KylinType.of(columns.get(index).type());
                    return tableName(table)
                            .put("column_NAME", columns.get(index).name())
                            .put("data_TYPE", type.type().getVendorTypeNumber())
                            .put("type_NAME", type.type().getName())
                            .put("column_SIZE", type.precision())
                            .put("decimal_DIGITS", type.scale())
                            .put("num_PREC_RADIX", 10)
                            .put("nullable", 1)
                            .put("remarks", table.descriptionOf(columns.get(index)))
                            .put("char_OCTET_LENGTH", type.precision())
                            .put("ordinal_POSITION", index + 1)
                            .put("is_NULLABLE", "YES");
                });
    }

    private static JsonObject tableName(Queryable table) {
        return new JsonObject()
                .put("table_CAT", CATALOG)
                .put("table_SCHEM", KylinApi.SCHEMA)
                .put("table_NAME", table.name());
    }
}
