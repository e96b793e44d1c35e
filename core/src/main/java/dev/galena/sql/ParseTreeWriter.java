package dev.galena.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns typed nodes back into the JSON that {@code json_deserialize_sql} prints. */
public final class ParseTreeWriter {
    /**
     * Verbatim SQL passes through DuckDB as a placeholder name that no user can guess, and is substituted afterwards.
     */
    private static final String PLACEHOLDER_PREFIX =
            "galena" + UUID.randomUUID().toString().replace("-", "") + "_";

    private static final Pattern PLACEHOLDER = Pattern.compile("(?:SELECT query_)?" + PLACEHOLDER_PREFIX + "(\\d+)");

    private final List<String> verbatim = new ArrayList<>();
    private final UnaryOperator<String> deserialize;

    private ParseTreeWriter(UnaryOperator<String> deserialize) {
        this.deserialize = deserialize;
    }

    /** Prints a query, given DuckDB's function from JSON to SQL. */
    public static String print(Query query, UnaryOperator<String> deserialize) {
        ParseTreeWriter writer = new ParseTreeWriter(deserialize);
        return writer.print(writer.query(query));
    }

    private String print(ObjectNode query) {
        ObjectNode document = JsonNodeFactory.instance.objectNode();
        document.putArray("statements").addObject().set("node", query);
        return PLACEHOLDER
                .matcher(deserialize.apply(document.toString()))
                .replaceAll(
                        placeholder -> Matcher.quoteReplacement(verbatim.get(Integer.parseInt(placeholder.group(1)))));
    }

    private String placeholderFor(String sql) {
        verbatim.add("(" + sql + ")");
        return PLACEHOLDER_PREFIX + (verbatim.size() - 1);
    }

    /**
     * DuckDB prints {@code (… LIMIT 3) OFFSET 1} without its parentheses, which changes its meaning. So the inner query is
     * printed first, and then replaces a SELECT that has the outer modifiers.
     */
    private ObjectNode withParentheses(ObjectNode query) {
        List<JsonNode> inner = query.path("modifiers").valueStream().collect(Collectors.toCollection(ArrayList::new));
        ArrayNode outer = JsonNodeFactory.instance.arrayNode();
        for (String kind : List.of("LIMIT_MODIFIER", "ORDER_MODIFIER")) {
            if (!inner.isEmpty()
                    && inner.get(inner.size() - 1).path("type").asText().equals(kind)) {
                outer.insert(0, inner.remove(inner.size() - 1));
            }
        }
        if (outer.isEmpty()
                || inner.stream()
                        .allMatch(modifier -> modifier.path("type").asText().equals("DISTINCT_MODIFIER"))) {
            return query;
        }
        query.putArray("modifiers").addAll(inner);
        Expression placeholder = new Expression.Column("query_" + placeholderFor(print(withParentheses(query))));
        return query(Query.Select.of(List.of(placeholder), new Relation.None())).set("modifiers", outer);
    }

    private ObjectNode query(Query query) {
        if (query instanceof Query.With with) {
            ObjectNode node = query(with.body());
            ArrayNode entries = node.putObject("cte_map").putArray("map");
            for (Query.Cte table : with.tables()) {
                entries.addObject()
                        .put("key", table.name())
                        .set("value", expand(table.options()).set("query_node", query(table.query())));
            }
            return node;
        }
        if (!(query instanceof Query.Select select)) {
            return withParentheses(expand(((Query.Other) query).syntax()));
        }
        ObjectNode node = nodeOfType("SELECT_NODE");
        node.putObject("cte_map");
        select.modifiers()
                .forEach(modifier -> node.withArrayProperty("modifiers").add(expand(modifier)));
        node.set("select_list", expressions(select.items()));
        node.set("from_table", relation(select.from()));
        select.where().ifPresent(where -> node.set("where_clause", expression(where)));
        node.set("group_expressions", expressions(select.grouping().keys()));
        select.grouping()
                .sets()
                .forEach(set -> set.forEach(node.withArrayProperty("group_sets").addArray()::add));
        node.put("aggregate_handling", select.grouping().all() ? "FORCE_AGGREGATES" : "STANDARD_HANDLING");
        select.having().ifPresent(having -> node.set("having", expression(having)));
        select.qualify().ifPresent(qualify -> node.set("qualify", expression(qualify)));
        return withParentheses(node);
    }

    private ObjectNode relation(Relation relation) {
        if (relation instanceof Relation.Table table) {
            return withQualifiedName(nodeOfType("BASE_TABLE"), "table_name", table.path())
                    .put("alias", table.alias())
                    .set("column_name_alias", texts(table.columnAliases()));
        }
        if (relation instanceof Relation.Derived derived) {
            ObjectNode node = nodeOfType("SUBQUERY").put("alias", derived.alias());
            node.putObject("subquery").set("node", query(derived.query()));
            return node.set("column_name_alias", texts(derived.columnAliases()));
        }
        if (relation instanceof Relation.Join join) {
            boolean cross = join.condition().isEmpty() && join.using().isEmpty();
            ObjectNode node = nodeOfType("JOIN")
                    .put("join_type", join.kind().name())
                    .put("ref_type", cross ? "CROSS" : "REGULAR");
            // An explicit join is printed with its keyword and in parentheses, which keeps the tree's shape.
            node.put("is_implicit", false);
            node.set("left", relation(join.left()));
            node.set("right", relation(join.right()));
            join.condition().ifPresent(condition -> node.set("condition", expression(condition)));
            return node.set("using_columns", texts(join.using()));
        }
        if (relation instanceof Relation.Verbatim text) {
            return relation(new Relation.Table(List.of(placeholderFor(text.select())), text.alias(), List.of()));
        }
        return relation instanceof Relation.Other other ? expand(other.syntax()) : nodeOfType("EMPTY");
    }

    private ObjectNode expression(Expression expression) {
        if (expression instanceof Expression.Column column) {
            return expressionNode("COLUMN_REF", "COLUMN_REF").set("column_names", texts(column.path()));
        }
        if (expression instanceof Expression.Literal literal) {
            ObjectNode node = expressionNode("CONSTANT", "VALUE_CONSTANT");
            node.putObject("literal").put("kind", literal.kind()).put("text", literal.text());
            return node;
        }
        if (expression instanceof Expression.Parameter parameter) {
            return expressionNode("PARAMETER", "VALUE_PARAMETER").put("identifier", parameter.identifier());
        }
        if (expression instanceof Expression.Call call) {
            return call(call);
        }
        if (expression instanceof Expression.Operation operation) {
            return operation(operation);
        }
        if (expression instanceof Expression.Cast cast) {
            ObjectNode node = expressionNode("CAST", "OPERATOR_CAST").put("try_cast", cast.tryCast());
            node.set("child", expression(cast.operand()));
            return node.set(
                    "type_expr",
                    withQualifiedName(expressionNode("TYPE", "TYPE"), "type_name", List.of(cast.type()))
                            .set("children", expressions(cast.modifiers())));
        }
        if (expression instanceof Expression.Case choice) {
            ObjectNode node = expressionNode("CASE", "CASE_EXPR");
            for (int i = 0; i < choice.conditions().size(); i++) {
                ObjectNode check = node.withArrayProperty("case_checks").addObject();
                check.set("when_expr", expression(choice.conditions().get(i)));
                check.set("then_expr", expression(choice.results().get(i)));
            }
            return node.set("else_expr", expression(choice.otherwise()));
        }
        if (expression instanceof Expression.Star star) {
            return expressionNode("STAR", "STAR").put("relation_name", star.qualifier());
        }
        if (expression instanceof Expression.Named named) {
            return expression(named.expression()).put("alias", named.alias());
        }
        if (expression instanceof Expression.Verbatim text) {
            return expression(new Expression.Column(placeholderFor(text.sql())));
        }
        return expand(((Expression.Other) expression).syntax());
    }

    private ObjectNode call(Expression.Call call) {
        ObjectNode node = withQualifiedName(
                        expressionNode("FUNCTION", "FUNCTION"), "function_name", List.of(call.name()))
                .put("distinct", call.distinct())
                .put("is_operator", call.infix());
        node.set("order_bys", nodeOfType("ORDER_MODIFIER"));
        call.filter().ifPresent(filter -> node.set("filter", expression(filter)));
        for (Expression argument : call.arguments()) {
            ObjectNode written =
                    node.withArrayProperty("arguments").addObject().set("expression", expression(argument));
            if (argument instanceof Expression.Named named && Expression.Call.takesNamedArguments(call.name())) {
                written.put("name", named.alias());
            }
        }
        return node;
    }

    private ObjectNode operation(Expression.Operation operation) {
        Operator operator = operation.operator();
        ObjectNode node = expressionNode(operator.nodeClass(), operator.nodeType());
        if (!operator.isComparison() && operator != Operator.BETWEEN) {
            return node.set("children", expressions(operation.operands()));
        }
        List<String> properties =
                operator.isComparison() ? List.of("left", "right") : List.of("input", "lower", "upper");
        for (int i = 0; i < properties.size(); i++) {
            node.set(properties.get(i), expression(operation.operand(i)));
        }
        return node;
    }

    /** The JSON with its nested nodes back in place of their placeholders. */
    private ObjectNode expand(OpaqueSyntax syntax) {
        return (ObjectNode) expand(syntax.json(), syntax.children());
    }

    private JsonNode expand(JsonNode json, List<Node> children) {
        if (json.has(ParseTreeReader.PLACEHOLDER)) {
            Node child = children.get(json.get(ParseTreeReader.PLACEHOLDER).intValue());
            if (child instanceof Expression expression) {
                return expression(expression);
            }
            return child instanceof Query query ? query(query) : relation((Relation) child);
        }
        if (json.isObject()) {
            ObjectNode copy = JsonNodeFactory.instance.objectNode();
            json.properties().forEach(entry -> copy.set(entry.getKey(), expand(entry.getValue(), children)));
            return copy;
        }
        if (json.isArray()) {
            ArrayNode copy = JsonNodeFactory.instance.arrayNode();
            json.forEach(element -> copy.add(expand(element, children)));
            return copy;
        }
        return json;
    }

    private ArrayNode expressions(List<? extends Expression> expressions) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        expressions.forEach(expression -> array.add(expression(expression)));
        return array;
    }

    static ObjectNode withQualifiedName(ObjectNode node, String nameProperty, List<String> path) {
        node.putObject("qualified_name").set("path", texts(path));
        return node.put(nameProperty, path.get(path.size() - 1));
    }

    private static ArrayNode texts(List<String> texts) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        texts.forEach(array::add);
        return array;
    }

    private static ObjectNode nodeOfType(String type) {
        return JsonNodeFactory.instance.objectNode().put("type", type);
    }

    private static ObjectNode expressionNode(String nodeClass, String type) {
        return nodeOfType(type).put("class", nodeClass);
    }
}
