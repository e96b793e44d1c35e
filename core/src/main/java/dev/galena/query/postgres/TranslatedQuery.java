package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A query in DuckDB's SQL, and its columns as PostgreSQL names and types them.
 *
 * @param columns without qualifiers
 */
record TranslatedQuery(Query query, List<Scope.Column> columns) {

    List<String> names() {
        return columns.stream().map(Scope.Column::name).toList();
    }

    /** Each column as {@link #convert} reads it. */
    List<Typed> references() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i).value().with(new Expression.Column("c" + i)))
                .toList();
    }

    /** The query with other expressions over its {@link #references} as its columns. */
    Query convert(List<Typed> converted) {
        List<Typed> references = references();
        if (IntStream.range(0, columns.size())
                .allMatch(i ->
                        converted.get(i).expression().equals(references.get(i).expression()))) {
            return query;
        }
        return Query.Select.of(
                IntStream.range(0, columns.size())
                        .<Expression>mapToObj(i -> new Expression.Named(
                                converted.get(i).expression(), columns.get(i).name()))
                        .toList(),
                new Relation.Derived(
                        query,
                        "converted",
                        IntStream.range(0, columns.size())
                                .mapToObj(i -> "c" + i)
                                .toList()));
    }
}
