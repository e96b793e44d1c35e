package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A FROM clause without nesting: the cross product of the inner tables, left-joined to each outer table in turn, then
 * filtered. Every column in it is qualified by the id of one of its tables.
 */
public record FlatFromClause(List<TableRef> tables, List<Expression> filters, NameScope scope) {
    /**
     * One occurrence of a table in the clause.
     *
     * @param outerConditions the conjuncts of its ON clause if it is the optional side of an outer join; else absent
     * @param subquery the derived table or CTE that it stands for, if that could not be inlined. The schema then has
     *     names of its own for the columns.
     * @param rule present if the reader may see only some of its rows
     */
    public record TableRef(
            String id,
            String table,
            String alias,
            TableSchema schema,
            Optional<List<Expression>> outerConditions,
            Optional<Relation> subquery,
            Optional<Rule> rule) {
        TableRef joinedOuter(List<Expression> conditions) {
            return new TableRef(id, table, alias, schema, Optional.of(conditions), subquery, rule);
        }

        TableRef withRule(Rule value) {
            return new TableRef(id, table, alias, schema, outerConditions, subquery, Optional.of(value));
        }

        public boolean isOuter() {
            return outerConditions.isPresent();
        }
    }

    /**
     * A row rule on a table.
     *
     * @param rows the table behind its {@link Fence}, with all its columns
     * @param conditions its conjuncts. They are also among the clause's filters, or the table's outer conditions.
     */
    public record Rule(Query rows, List<Expression> conditions) {}

    /** Whether the reader may see only some rows of one of the tables. */
    public boolean hasRules() {
        return tables.stream().anyMatch(tableRef -> tableRef.rule().isPresent());
    }

    /**
     * The clause with each row rule of an outer join taken out of its ON, and put into the table's columns instead: they
     * are NULL unless the rule holds. That gives the same rows if no row matches twice, and the join is then the one
     * that a cube stores. Absent if there is no such rule.
     */
    public Optional<FlatFromClause> withRulesAsMasks() {
        Map<String, List<Expression>> rules = tables.stream()
                .filter(tableRef -> tableRef.isOuter() && tableRef.rule().isPresent())
                .collect(Collectors.toMap(
                        TableRef::id, tableRef -> tableRef.rule().orElseThrow().conditions()));
        BiFunction<Expression, String, Expression> mask = (expression, except) -> expression.replaceColumns(column -> {
            List<Expression> rule = rules.get(column.qualifier());
            return rule == null || column.qualifier().equals(except)
                    ? column
                    : new Expression.Case(List.of(Expression.and(rule)), List.of(column), Expression.Literal.NULL);
        });
        List<TableRef> masked = tables.stream()
                .map(tableRef -> tableRef.outerConditions()
                        .map(on -> tableRef.joinedOuter(on.stream()
                                .filter(condition -> !rules.getOrDefault(tableRef.id(), List.of())
                                        .contains(condition))
                                .map(condition -> mask.apply(condition, tableRef.id()))
                                .toList()))
                        .orElse(tableRef))
                .toList();
        NameScope maskedScope = new NameScope(scope.columns().stream()
                .map(column -> new NameScope.VisibleColumn(
                        column.qualifier(),
                        column.name(),
                        mask.apply(column.expression(), ""),
                        column.visibleUnqualified()))
                .toList());
        return Optional.of(new FlatFromClause(
                        masked,
                        filters.stream().map(filter -> mask.apply(filter, "")).toList(),
                        maskedScope))
                .filter(clause -> !rules.isEmpty());
    }

    public TableRef table(String id) {
        return tables.stream()
                .filter(tableRef -> tableRef.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    public SqlType typeOf(Expression.Column column) {
        return table(column.qualifier()).schema().require(column.name()).type();
    }

    /** The filters, and the conditions of the outer joins. */
    public List<Expression> conditions() {
        return Stream.concat(
                        filters.stream(),
                        tables.stream().flatMap(tableRef -> tableRef.outerConditions().orElse(List.of()).stream()))
                .toList();
    }

    public FlatFromClause filteredBy(List<Expression> more) {
        return new FlatFromClause(
                tables, Stream.concat(filters.stream(), more.stream()).toList(), scope);
    }
}
