package dev.galena.query.kylin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Query;

/** Kylin sorts NULL as the greatest value, and so puts it first in descending order. DuckDB always puts it last. */
final class NullOrder {
    private static final String PROPERTY = "null_order";

    private NullOrder() {}

    /** Translates the sort keys of one node: a query, a window or an ordered aggregate. */
    static Node translate(Node node) {
        if (node instanceof Query.Select select) {
            return new Query.Select(
                    select.items(),
                    select.from(),
                    select.where(),
                    select.grouping(),
                    select.having(),
                    select.qualify(),
                    select.modifiers().stream().map(NullOrder::translate).toList());
        }
        if (node instanceof Query.Other other) {
            return new Query.Other(translate(other.syntax()));
        }
        return node instanceof Expression.Other other ? new Expression.Other(translate(other.syntax())) : node;
    }

    private static OpaqueSyntax translate(OpaqueSyntax syntax) {
        JsonNode json = syntax.json().deepCopy();
        for (JsonNode key : json.findParents(PROPERTY)) {
            if (key.path("type").asText().equals("DESCENDING")
                    && key.path(PROPERTY).asText().equals("ORDER_DEFAULT")) {
                ((ObjectNode) key).put(PROPERTY, "NULLS FIRST");
            }
        }
        return new OpaqueSyntax(syntax.kind(), json, syntax.children());
    }
}
