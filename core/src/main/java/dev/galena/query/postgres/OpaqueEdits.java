package dev.galena.query.postgres;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.OpaqueSyntax;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Changes to the syntax that has no node class: windows, ordered aggregates and ORDER BY. */
final class OpaqueEdits {
    private OpaqueEdits() {}

    private static OpaqueSyntax edit(OpaqueSyntax syntax, Consumer<ObjectNode> change) {
        ObjectNode json = syntax.json().deepCopy();
        change.accept(json);
        return new OpaqueSyntax(syntax.kind(), json, syntax.children());
    }

    /** PostgreSQL sorts NULL as the greatest value, so it comes first when descending. */
    static OpaqueSyntax withNullOrder(OpaqueSyntax syntax) {
        return edit(
                syntax,
                json -> json.findParents("null_order").stream()
                        .filter(term -> term.path("type").asText().equals("DESCENDING")
                                && term.path("null_order").asText().equals("ORDER_DEFAULT"))
                        .forEach(term -> ((ObjectNode) term).put("null_order", "NULLS FIRST")));
    }

    static OpaqueSyntax withFunctionName(OpaqueSyntax syntax, String name) {
        return edit(
                syntax,
                json -> json.put("function_name", name)
                        .putObject("qualified_name")
                        .putArray("path")
                        .add(name));
    }

    static OpaqueSyntax withAlias(OpaqueSyntax syntax, String alias) {
        return edit(syntax, json -> json.put("alias", alias));
    }

    static OpaqueSyntax withNames(OpaqueSyntax syntax, String property, List<String> names) {
        return edit(syntax, json -> names.forEach(json.putArray(property)::add));
    }

    /** The call without some properties. A window's frame becomes the default one. */
    static OpaqueSyntax without(OpaqueSyntax call, List<String> properties) {
        OpaqueSyntax bare = edit(call, json -> {
            json.remove(properties);
            if (json.has("start")) {
                json.put("start", "UNBOUNDED_PRECEDING").put("end", "CURRENT_ROW_RANGE");
            }
        });
        List<Integer> used = bare.childIndexes(bare.json());
        return withChildren(
                bare,
                IntStream.range(0, call.children().size())
                        .filter(index -> !used.contains(index))
                        .boxed()
                        .toList(),
                Collections.nCopies(call.children().size(), Expression.Literal.NULL));
    }

    /** Replaces the children at the indexes, in order. */
    static OpaqueSyntax withChildren(OpaqueSyntax syntax, List<Integer> indexes, List<? extends Node> replacements) {
        List<Node> children = new ArrayList<>(syntax.children());
        for (int i = 0; i < indexes.size(); i++) {
            children.set(indexes.get(i), replacements.get(i));
        }
        return new OpaqueSyntax(syntax.kind(), syntax.json(), children);
    }
}
