package dev.galena.model;

import dev.galena.sql.Expression;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Operator;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The names that a FROM clause makes visible, and the expressions over its tables that they stand for. */
public record NameScope(List<Name> names) {
    /**
     * One visible column.
     *
     * @param bare whether it is found without its qualifier, which one side of a USING column is not
     */
    public record Name(String qualifier, String name, Expression expression, boolean bare) {}

    /** Finds a reference as DuckDB does: as {@code table.column} first, then as a column with struct fields. */
    public Optional<Expression> find(Expression.Column reference) {
        return locate(reference).map(found -> withFields(found.column().expression(), found.fields()));
    }

    /** The name of a select item that is only this reference. A column keeps its own, whatever case it is asked for in. */
    public String nameOf(Expression.Column reference) {
        return locate(reference)
                .filter(found -> found.fields().isEmpty())
                .map(found -> found.column().name())
                .orElse(reference.name());
    }

    private record Found(Name column, List<String> fields) {}

    private Optional<Found> locate(Expression.Column reference) {
        List<String> path = reference.path();
        int schemas = 0;
        while (schemas + 2 < path.size() && Sql.fold(path.get(schemas)).matches("temp|main")) {
            schemas++;
        }
        List<String> parts = path.subList(schemas, path.size());
        Optional<Found> qualified = parts.size() < 2
                ? Optional.empty()
                : only(parts.get(1), name -> Sql.sameName(name.qualifier(), parts.get(0)))
                        .map(found -> new Found(found, parts.subList(2, parts.size())));
        return qualified.or(() ->
                only(path.get(0), Name::bare).map(found -> new Found(found, path.subList(1, path.size()))));
    }

    /** Replaces each column of an expression by what it stands for. */
    public Expression resolve(Expression expression) {
        return expression.replaceColumns(column -> find(column).orElseThrow(() -> unknown(column)));
    }

    public UnsupportedSqlException unknown(Expression.Column column) {
        List<String> known = names.stream()
                .map(name -> column.path().size() == 1 ? name.name() : name.qualifier() + "." + name.name())
                .toList();
        String written = String.join(".", column.path());
        return new UnsupportedSqlException("\"" + written + "\" is not a column of the tables in FROM."
                + NameSuggestions.didYouMean(written, known));
    }

    /** The columns of {@code *}, or of {@code qualifier.*}. */
    List<Name> star(String qualifier) {
        return names.stream()
                .filter(name -> qualifier.isEmpty() ? name.bare() : Sql.sameName(name.qualifier(), qualifier))
                .toList();
    }

    /** The same names, with one no longer found without its qualifier. */
    NameScope hiding(String hidden) {
        return new NameScope(names.stream()
                .map(name -> Sql.sameName(name.name(), hidden)
                        ? new Name(name.qualifier(), name.name(), name.expression(), false)
                        : name)
                .toList());
    }

    /** The same names, with one that stands for another value unless it has its qualifier. */
    NameScope redirecting(String redirected, Expression value) {
        return new NameScope(names.stream()
                .flatMap(name -> name.bare() && Sql.sameName(name.name(), redirected)
                        ? Stream.of(
                                new Name("", name.name(), value, true),
                                new Name(name.qualifier(), name.name(), name.expression(), false))
                        : Stream.of(name))
                .toList());
    }

    NameScope followedBy(NameScope other) {
        return new NameScope(Stream.concat(names.stream(), other.names.stream()).toList());
    }

    private Optional<Name> only(String wanted, Predicate<Name> visible) {
        List<Name> found = names.stream()
                .filter(name -> Sql.sameName(name.name(), wanted) && visible.test(name))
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
