package dev.galena.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Turns the JSON of {@code json_serialize_sql}, with defaults skipped, into typed nodes. */
public final class ParseTreeReader {
    /** The property that marks a nested node in {@link OpaqueSyntax#json}. Stored digests include this text. */
    static final String PLACEHOLDER = "$hole";

    private static final Set<String> RELATION_PROPERTIES = Set.of("from_table", "left", "right", "source", "table");
    private static final Set<String> CALL_PROPERTIES = Set.of(
            "class",
            "type",
            "function_name",
            "order_bys",
            "distinct",
            "is_operator",
            "filter",
            "arguments",
            "qualified_name");
    private static final Set<String> SELECT_PROPERTIES = Set.of(
            "type",
            "modifiers",
            "cte_map",
            "select_list",
            "from_table",
            "where_clause",
            "group_expressions",
            "group_sets",
            "aggregate_handling",
            "having",
            "qualify");
    private static final Set<String> TABLE_PROPERTIES =
            Set.of("type", "alias", "schema_name", "table_name", "catalog_name", "column_name_alias", "qualified_name");
    private static final Set<String> JOIN_PROPERTIES =
            Set.of("type", "left", "right", "condition", "join_type", "ref_type", "using_columns", "is_implicit");

    private ParseTreeReader() {}

    /** Reads a statement's {@code node}. The JSON is modified, and must not be used afterwards. */
    public static Query read(JsonNode node) {
        dropLocations(node);
        return query(node);
    }

    private static void dropLocations(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.remove("query_location");
            object.remove("query_location_length");
        }
        node.forEach(ParseTreeReader::dropLocations);
    }

    private static Query query(JsonNode node) {
        List<Query.Cte> tables = mapEach(node.path("cte_map").path("map"), ParseTreeReader::cte);
        ((ObjectNode) node).putObject("cte_map");
        Query body = node.path("type").asText().equals("SELECT_NODE") && hasOnly(node, SELECT_PROPERTIES)
                ? select(node)
                : new Query.Other(opaque(node, "type"));
        return tables.isEmpty() ? body : new Query.With(tables, body);
    }

    private static Query.Cte cte(JsonNode entry) {
        ObjectNode value = (ObjectNode) entry.get("value");
        return new Query.Cte(
                entry.path("key").asText(),
                texts(value.path("aliases")),
                query(value.remove("query_node")),
                new OpaqueSyntax("CTE", value, List.of()));
    }

    private static Query select(JsonNode node) {
        return new Query.Select(
                expressions(node.path("select_list")),
                relation(node.get("from_table")),
                optional(node, "where_clause"),
                new Query.Grouping(
                        expressions(node.path("group_expressions")),
                        mapEach(node.path("group_sets"), set -> mapEach(set, JsonNode::intValue)),
                        node.path("aggregate_handling").asText().equals("FORCE_AGGREGATES")),
                optional(node, "having"),
                optional(node, "qualify"),
                mapEach(node.path("modifiers"), modifier -> opaque(modifier, "type")));
    }

    private static Relation relation(JsonNode node) {
        String type = node.path("type").asText();
        String alias = node.path("alias").asText("");
        if (type.equals("EMPTY")) {
            return new Relation.None();
        }
        if (type.equals("BASE_TABLE") && hasOnly(node, TABLE_PROPERTIES)) {
            return new Relation.Table(path(node), alias, texts(node.path("column_name_alias")));
        }
        if (type.equals("SUBQUERY") && hasOnly(node, Set.of("type", "alias", "subquery", "column_name_alias"))) {
            return new Relation.Derived(
                    query(node.path("subquery").get("node")), alias, texts(node.path("column_name_alias")));
        }
        if (type.equals("JOIN")
                && hasOnly(node, JOIN_PROPERTIES)
                && node.path("ref_type").asText().matches("REGULAR|CROSS")
                && node.path("join_type").asText().matches("INNER|LEFT|RIGHT")) {
            return new Relation.Join(
                    Relation.Join.Kind.valueOf(node.path("join_type").asText()),
                    relation(node.get("left")),
                    relation(node.get("right")),
                    optional(node, "condition"),
                    texts(node.path("using_columns")));
        }
        return new Relation.Other(opaque(node, "type"));
    }

    private static Expression expression(JsonNode node) {
        JsonNode alias = ((ObjectNode) node).remove("alias");
        Expression bare = typedExpression(node).orElseGet(() -> new Expression.Other(opaque(node, "class")));
        return alias == null ? bare : new Expression.Named(bare, alias.asText());
    }

    /** Absent if the expression has no node class of its own. */
    private static Optional<Expression> typedExpression(JsonNode node) {
        return switch (node.path("class").asText()) {
            case "COLUMN_REF" -> Optional.of(new Expression.Column(texts(node.path("column_names"))));
            case "CONSTANT" -> node.has("literal") ? Optional.of(literal(node)) : Optional.empty();
            case "PARAMETER" ->
                Optional.of(new Expression.Parameter(node.path("identifier").asText()));
            case "STAR" ->
                hasOnly(node, Set.of("class", "type", "relation_name"))
                        ? Optional.of(
                                new Expression.Star(node.path("relation_name").asText("")))
                        : Optional.empty();
            case "FUNCTION" -> call(node);
            case "CAST" -> cast(node);
            case "CASE" ->
                Optional.of(new Expression.Case(
                        mapEach(node.path("case_checks"), check -> expression(check.get("when_expr"))),
                        mapEach(node.path("case_checks"), check -> expression(check.get("then_expr"))),
                        expression(node.get("else_expr"))));
            case "CONJUNCTION", "OPERATOR" -> operation(node, node.path("children"));
            case "COMPARISON" -> operation(node, List.of(node.get("left"), node.get("right")));
            case "BETWEEN" -> operation(node, List.of(node.get("input"), node.get("lower"), node.get("upper")));
            default -> Optional.empty();
        };
    }

    private static Expression.Literal literal(JsonNode node) {
        JsonNode literal = node.path("literal");
        return new Expression.Literal(
                literal.path("kind").asText(), literal.path("text").asText(""));
    }

    private static Optional<Expression> operation(JsonNode node, Iterable<JsonNode> operands) {
        return Operator.ofNodeType(node.path("type").asText())
                .map(operator -> new Expression.Operation(operator, expressions(operands)));
    }

    private static Optional<Expression> call(JsonNode node) {
        String name = Sql.fold(node.path("function_name").asText());
        if (!hasOnly(node, CALL_PROPERTIES)
                || node.path("order_bys").has("orders")
                || (!Expression.Call.takesNamedArguments(name)
                        && mapEach(node.path("arguments"), argument -> argument.has("name"))
                                .contains(true))) {
            return Optional.empty();
        }
        return Optional.of(new Expression.Call(
                name,
                mapEach(node.path("arguments"), argument -> expression(argument.get("expression"))),
                node.path("distinct").asBoolean(),
                optional(node, "filter"),
                node.path("is_operator").asBoolean()));
    }

    private static Optional<Expression> cast(JsonNode node) {
        JsonNode type = node.path("type_expr");
        if (path(type).size() != 1
                || mapEach(type.path("children"), child -> child.has("literal")).contains(false)) {
            return Optional.empty();
        }
        return Optional.of(new Expression.Cast(
                expression(node.get("child")),
                type.path("type_name").asText(),
                mapEach(type.path("children"), ParseTreeReader::literal),
                node.path("try_cast").asBoolean()));
    }

    private static OpaqueSyntax opaque(JsonNode node, String kindProperty) {
        List<Node> children = new ArrayList<>();
        extractChildren(node, children);
        return new OpaqueSyntax(node.path(kindProperty).asText(), node, List.copyOf(children));
    }

    private static void extractChildren(JsonNode node, List<Node> children) {
        if (node instanceof ObjectNode object) {
            object.properties().forEach(entry -> entry.setValue(extract(entry.getKey(), entry.getValue(), children)));
        } else if (node instanceof ArrayNode array) {
            for (int i = 0; i < array.size(); i++) {
                array.set(i, extract("", array.get(i), children));
            }
        }
    }

    /** Moves each nested node into {@code children}, and returns the JSON with placeholders in their place. */
    private static JsonNode extract(String property, JsonNode node, List<Node> children) {
        if (node.has("class")) {
            children.add(expression(node));
        } else if (node.has("cte_map")) {
            children.add(query(node));
        } else if (RELATION_PROPERTIES.contains(property) && node.has("type")) {
            children.add(relation(node));
        } else {
            extractChildren(node, children);
            return node;
        }
        return JsonNodeFactory.instance.objectNode().put(PLACEHOLDER, children.size() - 1);
    }

    private static boolean hasOnly(JsonNode node, Set<String> properties) {
        return node.properties().stream().allMatch(entry -> properties.contains(entry.getKey()));
    }

    static List<String> path(JsonNode node) {
        return texts(node.path("qualified_name").path("path"));
    }

    private static Optional<Expression> optional(JsonNode node, String property) {
        return node.hasNonNull(property) ? Optional.of(expression(node.get(property))) : Optional.empty();
    }

    private static List<Expression> expressions(Iterable<JsonNode> nodes) {
        return mapEach(nodes, ParseTreeReader::expression);
    }

    static List<String> texts(JsonNode array) {
        return mapEach(array, JsonNode::asText);
    }

    private static <T> List<T> mapEach(Iterable<JsonNode> nodes, Function<JsonNode, T> reader) {
        List<T> items = new ArrayList<>();
        nodes.forEach(node -> items.add(reader.apply(node)));
        return List.copyOf(items);
    }
}
