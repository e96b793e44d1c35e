package dev.galena.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;

/**
 * Syntax for which Galena has no node class. It is kept as DuckDB's JSON, so that it can be printed again.
 *
 * @param kind DuckDB's name for it, such as {@code WINDOW} or {@code ORDER_MODIFIER}
 * @param json DuckDB's JSON, with a numbered placeholder in place of each nested node
 * @param children the nested nodes, by the number of their placeholder
 */
public record OpaqueSyntax(String kind, JsonNode json, List<Node> children) {
    public OpaqueSyntax map(Node.Mapper mapper) {
        return new OpaqueSyntax(kind, json, children.stream().map(mapper::apply).toList());
    }

    /** A plain property, such as a window's {@code function_name}; empty text if absent. */
    public String property(String name) {
        return json.path(name).asText("");
    }

    /** The name of a table or function, with any catalog and schema before it. */
    public List<String> qualifiedName() {
        return ParseTreeReader.path(json);
    }

    /** A property that lists names, such as {@code column_name_alias}. */
    public List<String> properties(String name) {
        return ParseTreeReader.texts(json.path(name));
    }

    /** This reference to a table, with other qualifiers. */
    public OpaqueSyntax withTablePath(List<String> path) {
        ObjectNode copy = json.<ObjectNode>deepCopy().remove(List.of("schema_name", "catalog_name"));
        return new OpaqueSyntax(kind, ParseTreeWriter.withQualifiedName(copy, "table_name", path), children);
    }

    /** This syntax with another value of a plain property. */
    public OpaqueSyntax withProperty(String name, String value) {
        return new OpaqueSyntax(kind, json.<ObjectNode>deepCopy().put(name, value), children);
    }

    /** The indexes of the nested nodes anywhere in a part of {@link #json}, in order. */
    public List<Integer> childIndexes(JsonNode part) {
        return part.findValues(ParseTreeReader.PLACEHOLDER).stream()
                .map(JsonNode::intValue)
                .toList();
    }

    /** The nested node that is the value of a property; absent if the value is not a node. */
    public Optional<Node> child(String name) {
        return childAt(json.path(name));
    }

    /** The nested node that a part of {@link #json} stands for; absent if it stands for none. */
    public Optional<Node> childAt(JsonNode part) {
        JsonNode placeholder = part.path(ParseTreeReader.PLACEHOLDER);
        return placeholder.isInt() ? Optional.of(children.get(placeholder.intValue())) : Optional.empty();
    }
}
