package dev.galena.server.postgres.catalog;

import dev.galena.model.CubeDefinition;
import dev.galena.query.Queryable;
import dev.galena.server.format.ValueFormatter;
import dev.galena.server.postgres.types.ScalarType;
import dev.galena.server.postgres.types.WireType;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Builds the statements that fill the variables which the views of catalog.sql read. DuckDB's variables belong to one
 * connection, so no client sees another's.
 */
final class CatalogContents {
    private static final int FIRST_OID = 16_384;
    private static final String TYPES = types();

    private CatalogContents() {}

    static String empty() {
        return variables(List.of(), List.of());
    }

    /** @param defined the cubes whose definitions are shown */
    static String ofProject(List<CubeDefinition> defined, List<Queryable> queryables) {
        List<Map<String, Object>> relations = new ArrayList<>();
        List<Map<String, Object>> columns = new ArrayList<>();
        Set<Integer> taken = new HashSet<>();
        for (Queryable queryable : queryables) {
            // The OID comes from the name, so it survives edits of the model. Tools cache OIDs.
            int oid = FIRST_OID + Math.floorMod(queryable.name().hashCode(), 1 << 30);
            while (!taken.add(oid)) {
                oid++;
            }
            Optional<CubeDefinition> cube = defined.stream()
                    .filter(known -> known.name().equals(queryable.name()))
                    .findFirst();
            relations.add(Map.of(
                    "oid",
                    oid,
                    "name",
                    queryable.name(),
                    "kind",
                    queryable.cube() ? "v" : "r",
                    "width",
                    queryable.columns().size(),
                    "remark",
                    RelationComment.of(queryable),
                    "column_remarks",
                    queryable.columns().stream()
                            .map(column -> queryable.descriptionOf(column).orElse(""))
                            .toList(),
                    "definition",
                    cube.map(known -> " SELECT ... FROM " + known.from().value().strip())
                            .orElse("")));
            for (int index = 0; index < queryable.columns().size(); index++) {
                Field column = queryable.columns().get(index);
                WireType type = WireType.of(column.type());
                columns.add(Map.of(
                        "relation",
                        oid,
                        "name",
                        column.name(),
                        "place",
                        index + 1,
                        "type",
                        type.oid(),
                        "modifier",
                        type.modifier()));
            }
        }
        return variables(relations, columns);
    }

    static String ofSession(SessionContext session) {
        ClientIdentity identity = session.identity();
        return variable("login", identity.user(), "VARCHAR")
                + variable("database", identity.database(), "VARCHAR")
                + variable("server_started", session.serverStarted(), "BIGINT")
                + variable("process", identity.processId(), "INTEGER")
                + variable(
                        "settings",
                        session.settings().entrySet().stream()
                                .map(entry -> Map.of("name", entry.getKey(), "setting", entry.getValue()))
                                .toList(),
                        "STRUCT(name VARCHAR, setting VARCHAR)[]")
                + variable(
                        "activity",
                        session.activity().stream()
                                .map(CatalogContents::activity)
                                .toList(),
                        "STRUCT(pid INTEGER, datname VARCHAR, application VARCHAR, address VARCHAR, port INTEGER,"
                                + " started BIGINT, state VARCHAR, changed BIGINT, query VARCHAR, query_started BIGINT)[]");
    }

    private static Map<String, Object> activity(SessionActivity connection) {
        SessionActivity.Status status = connection.status();
        return Map.ofEntries(
                Map.entry("pid", connection.identity().processId()),
                Map.entry("datname", connection.identity().database()),
                Map.entry("application", connection.application()),
                Map.entry("address", connection.address()),
                Map.entry("port", connection.port()),
                Map.entry("started", connection.started()),
                Map.entry("state", status.state()),
                Map.entry("changed", status.changed()),
                Map.entry("query", status.query()),
                Map.entry("query_started", status.queryStarted()));
    }

    private static String variables(List<Map<String, Object>> relations, List<Map<String, Object>> columns) {
        return TYPES
                + variable(
                        "relations",
                        relations,
                        "STRUCT(oid UINTEGER, name VARCHAR, kind VARCHAR, width SMALLINT, remark VARCHAR,"
                                + " column_remarks VARCHAR[], definition VARCHAR)[]")
                + variable(
                        "columns",
                        columns,
                        "STRUCT(relation UINTEGER, name VARCHAR, place SMALLINT, type UINTEGER, modifier INTEGER)[]");
    }

    private static String types() {
        List<Map<String, Object>> types = new ArrayList<>();
        for (ScalarType type : ScalarType.values()) {
            String name = Sql.fold(type.name());
            types.add(Map.of(
                    "oid",
                    type.oid(),
                    "name",
                    name,
                    "title",
                    type.sqlName(),
                    "length",
                    type.length(),
                    "category",
                    String.valueOf(type.category()),
                    "element",
                    0,
                    "list",
                    type.arrayOid(),
                    "io",
                    type.functionPrefix()));
            types.add(Map.of(
                    "oid",
                    type.arrayOid(),
                    "name",
                    "_" + name,
                    "title",
                    type.sqlName() + "[]",
                    "length",
                    -1,
                    "category",
                    "A",
                    "element",
                    type.oid(),
                    "list",
                    0,
                    "io",
                    "array_"));
        }
        return variable(
                "types",
                types,
                "STRUCT(oid UINTEGER, name VARCHAR, title VARCHAR, length SMALLINT, category VARCHAR, element UINTEGER, list UINTEGER, io VARCHAR)[]");
    }

    private static String variable(String name, Object value, String type) {
        String text = Sql.text(ValueFormatter.text(value));
        return "SET VARIABLE " + Sql.name(name) + " = CAST(" + (value instanceof List ? "json(" + text + ")" : text)
                + " AS " + type + ");";
    }
}
