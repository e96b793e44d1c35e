package dev.galena.query.postgres;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names that an expression can use, with their types. */
final class Scope {
    private final Optional<Scope> outer;
    private final Columns columns;
    private final Map<String, Typed> aliases = new HashMap<>();

    /** A column of a table, a subquery or a result. Its qualifier is empty if it has none. */
    record Column(String qualifier, String name, Typed value) {
        Expression.Column reference() {
            return qualifier.isEmpty() ? new Expression.Column(name) : new Expression.Column(qualifier, name);
        }
    }

    /**
     * The columns of a FROM clause.
     *
     * @param visible those of {@code *}, in which USING merges two into one
     * @param qualified those of each table
     */
    record Columns(List<Column> visible, List<Column> qualified) {
        static final Columns NONE = new Columns(List.of(), List.of());

        Columns plus(Columns others) {
            return new Columns(
                    Stream.concat(visible.stream(), others.visible.stream()).toList(),
                    Stream.concat(qualified.stream(), others.qualified.stream()).toList());
        }

        List<Column> of(String qualifier) {
            return qualifier.isEmpty()
                    ? visible
                    : qualified.stream()
                            .filter(column -> Sql.sameName(column.qualifier, qualifier))
                            .toList();
        }
    }

    private final Map<String, Map<String, List<Column>>> index = new HashMap<>();

    Scope(Optional<Scope> outer, Columns columns) {
        this.outer = outer;
        this.columns = columns;
    }

    Columns columns() {
        return columns;
    }

    /** DuckDB, unlike PostgreSQL, lets a clause use an alias of the select list. */
    void addAlias(String name, Typed value) {
        aliases.putIfAbsent(Sql.fold(name), value);
    }

    /** A column of this FROM clause alone. */
    Optional<Column> find(String qualifier, String name) {
        List<Column> found = index.computeIfAbsent(
                        Sql.fold(qualifier),
                        key -> columns.of(key).stream()
                                .collect(Collectors.groupingBy(column -> Sql.fold(column.name()))))
                .getOrDefault(Sql.fold(name), List.of());
        // DuckDB would take the first of two such columns of one table, and reports any others.
        if (found.size() > 1 && found.get(0).qualifier().equals(found.get(1).qualifier())) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    "Two columns are named " + name + ", if case is ignored. Give them other names.");
        }
        return found.stream().findFirst();
    }

    /** A column of this or an enclosing query, or else an alias. */
    Optional<Typed> resolve(Expression.Column reference) {
        String qualifier = reference.qualifier();
        Optional<Typed> own =
                find(qualifier, reference.name()).map(column -> column.value().with(reference));
        // Without its table's name, DuckDB would prefer an alias of the inner query.
        return own.or(() -> outer.flatMap(scope -> scope.findOutward(qualifier, reference.name()))
                        .map(column -> column.value().with(qualifier.isEmpty() ? column.reference() : reference)))
                .or(() -> qualifier.isEmpty()
                        ? alias(reference.name()).map(value -> value.with(reference))
                        : Optional.empty());
    }

    private Optional<Column> findOutward(String qualifier, String name) {
        return find(qualifier, name).or(() -> outer.flatMap(scope -> scope.findOutward(qualifier, name)));
    }

    private Optional<Typed> alias(String name) {
        return Optional.ofNullable(aliases.get(Sql.fold(name))).or(() -> outer.flatMap(scope -> scope.alias(name)));
    }

    boolean hasTable(String name) {
        return !columns.of(name).isEmpty()
                || outer.filter(scope -> scope.hasTable(name)).isPresent();
    }
}
