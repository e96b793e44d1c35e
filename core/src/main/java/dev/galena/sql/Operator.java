package dev.galena.sql;

import java.util.Arrays;
import java.util.Optional;

/**
 * The operators that DuckDB does not parse as function calls, each with the {@code class} and {@code type} of its JSON
 * node.
 */
public enum Operator {
    AND("CONJUNCTION", "CONJUNCTION_AND"),
    OR("CONJUNCTION", "CONJUNCTION_OR"),
    NOT("OPERATOR", "OPERATOR_NOT"),
    EQUAL("COMPARISON", "COMPARE_EQUAL"),
    NOT_EQUAL("COMPARISON", "COMPARE_NOTEQUAL"),
    LESS("COMPARISON", "COMPARE_LESSTHAN"),
    LESS_OR_EQUAL("COMPARISON", "COMPARE_LESSTHANOREQUALTO"),
    GREATER("COMPARISON", "COMPARE_GREATERTHAN"),
    GREATER_OR_EQUAL("COMPARISON", "COMPARE_GREATERTHANOREQUALTO"),
    DISTINCT_FROM("COMPARISON", "COMPARE_DISTINCT_FROM"),
    NOT_DISTINCT_FROM("COMPARISON", "COMPARE_NOT_DISTINCT_FROM"),
    BETWEEN("BETWEEN", "COMPARE_BETWEEN"),
    IN("OPERATOR", "COMPARE_IN"),
    IS_NULL("OPERATOR", "OPERATOR_IS_NULL"),
    IS_NOT_NULL("OPERATOR", "OPERATOR_IS_NOT_NULL"),
    COALESCE("OPERATOR", "OPERATOR_COALESCE"),
    TRY("OPERATOR", "OPERATOR_TRY"),
    GROUPING("OPERATOR", "GROUPING_FUNCTION"),
    ARRAY("OPERATOR", "ARRAY_CONSTRUCTOR"),
    ARRAY_ELEMENT("OPERATOR", "ARRAY_EXTRACT"),
    STRUCT_FIELD("OPERATOR", "STRUCT_EXTRACT");

    private final String nodeClass;
    private final String nodeType;

    Operator(String nodeClass, String nodeType) {
        this.nodeClass = nodeClass;
        this.nodeType = nodeType;
    }

    public static Optional<Operator> ofNodeType(String type) {
        return Arrays.stream(values())
                .filter(operator -> operator.nodeType.equals(type))
                .findFirst();
    }

    String nodeClass() {
        return nodeClass;
    }

    String nodeType() {
        return nodeType;
    }

    public boolean isComparison() {
        return nodeClass.equals("COMPARISON");
    }

    /** The comparison that means the same with its sides swapped. */
    public Operator mirrored() {
        return switch (this) {
            case LESS -> GREATER;
            case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
            case GREATER -> LESS;
            case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
            default -> this;
        };
    }
}
