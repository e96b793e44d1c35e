package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;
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
     */
    public record TableRef(
            String id,
            String table,
            String alias,
            TableSchema schema,
            Optional<List<Expression>> outerConditions,
            Optional<Relation> subquery) {
        TableRef joinedOuter(List<Expression> conditions) {
            return new TableRef(id, table, alias, schema, Optional.of(conditions), subquery);
        }

        public boolean isOuter() {
            return outerConditions.isPresent();
        }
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
