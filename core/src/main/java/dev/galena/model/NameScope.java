package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Operator;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The columns that a FROM clause makes visible, each with the expression over its tables that it stands for. */
public record NameScope(List<VisibleColumn> columns) {
    /**
     * One visible column.
     *
     * @param visibleUnqualified whether it can be named without its qualifier. One side of a USING column cannot.
     */
    public record VisibleColumn(String qualifier, String name, Expression expression, boolean visibleUnqualified) {}

    /** Finds a reference as DuckDB does: as {@code table.column} first, then as a column with struct fields. */
    public Optional<Expression> find(Expression.Column reference) {
        return locate(reference).map(found -> withFields(found.column().expression(), found.fields()));
    }

    /**
     * The result name of a select item that is only this reference. A column keeps its declared case, however it was
     * written.
     */
    public String nameOf(Expression.Column reference) {
        return locate(reference)
                .filter(found -> found.fields().isEmpty())
                .map(found -> found.column().name())
                .orElse(reference.name());
    }

    private record Found(VisibleColumn column, List<String> fields) {}

    private Optional<Found> locate(Expression.Column reference) {
        List<String> path = reference.path();
        int schemas = 0;
        while (schemas + 2 < path.size() && Sql.fold(path.get(schemas)).matches("temp|main")) {
            schemas++;
        }
        List<String> parts = path.subList(schemas, path.size());
        Optional<Found> qualified = parts.size() < 2
                ? Optional.empty()
                : findUnique(parts.get(1), visibleColumn -> Sql.sameName(visibleColumn.qualifier(), parts.get(0)))
                        .map(found -> new Found(found, parts.subList(2, parts.size())));
        return qualified.or(() -> findUnique(path.get(0), VisibleColumn::visibleUnqualified)
                .map(found -> new Found(found, path.subList(1, path.size()))));
    }

    /** Replaces each column of an expression by what it stands for. */
    public Expression resolve(Expression expression) {
        return expression.replaceColumns(column -> find(column).orElseThrow(() -> unknownColumnError(column)));
    }

    public UnsupportedSqlException unknownColumnError(Expression.Column column) {
        List<String> known = columns.stream()
                .map(visibleColumn -> column.path().size() == 1
                        ? visibleColumn.name()
                        : visibleColumn.qualifier() + "." + visibleColumn.name())
                .toList();
        String written = String.join(".", column.path());
        return new UnsupportedSqlException("\"" + written + "\" is not a column of the tables in FROM."
                + NameSuggestions.didYouMean(written, known));
    }

    /** The columns of {@code *}, or of {@code qualifier.*}. */
    List<VisibleColumn> expandStar(String qualifier) {
        return columns.stream()
                .filter(visibleColumn -> qualifier.isEmpty()
                        ? visibleColumn.visibleUnqualified()
                        : Sql.sameName(visibleColumn.qualifier(), qualifier))
                .toList();
    }

    /** The same scope, in which a column can only be named with its qualifier. */
    NameScope requiringQualifier(String hidden) {
        return new NameScope(columns.stream()
                .map(visibleColumn -> Sql.sameName(visibleColumn.name(), hidden)
                        ? new VisibleColumn(
                                visibleColumn.qualifier(), visibleColumn.name(), visibleColumn.expression(), false)
                        : visibleColumn)
                .toList());
    }

    /**
     * The same scope, in which an unqualified name stands for another value, as a USING column does in a right join.
     */
    NameScope rebindingUnqualified(String rebound, Expression value) {
        return new NameScope(columns.stream()
                .flatMap(visibleColumn ->
                        visibleColumn.visibleUnqualified() && Sql.sameName(visibleColumn.name(), rebound)
                                ? Stream.of(
                                        new VisibleColumn("", visibleColumn.name(), value, true),
                                        new VisibleColumn(
                                                visibleColumn.qualifier(),
                                                visibleColumn.name(),
                                                visibleColumn.expression(),
                                                false))
                                : Stream.of(visibleColumn))
                .toList());
    }

    NameScope concat(NameScope other) {
        return new NameScope(
                Stream.concat(columns.stream(), other.columns.stream()).toList());
    }

    private Optional<VisibleColumn> findUnique(String wanted, Predicate<VisibleColumn> visible) {
        List<VisibleColumn> found = columns.stream()
                .filter(visibleColumn -> Sql.sameName(visibleColumn.name(), wanted) && visible.test(visibleColumn))
                .toList();
        if (found.size() > 1) {
            throw new UnsupportedSqlException(
                    "\"" + wanted + "\" is ambiguous. Write " + found.get(0).qualifier() + "." + wanted + " or "
                            + found.get(1).qualifier() + "." + wanted + ".");
        }
        return found.stream().findFirst();
    }

    private static Expression withFields(Expression struct, List<String> fields) {
        Expression value = struct;
        for (String field : fields) {
            value = new Expression.Operation(Operator.STRUCT_FIELD, value, Expression.Literal.of(Sql.fold(field)));
        }
        return value;
    }
}
