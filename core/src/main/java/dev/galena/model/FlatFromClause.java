package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A FROM clause in flat form: the product of the inner tables, left-joined to each outer table in turn, then filtered.
 * Every column in it is {@code id.name}, for the id of one of its tables.
 */
public record FlatFromClause(List<TableRef> tables, List<Expression> filters, NameScope scope) {
    /**
     * One use of a table.
     *
     * @param outerConditions the conjuncts of its ON clause, if its columns are NULL where it has no match
     */
    public record TableRef(
            String id, String table, String alias, TableSchema schema, Optional<List<Expression>> outerConditions) {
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
