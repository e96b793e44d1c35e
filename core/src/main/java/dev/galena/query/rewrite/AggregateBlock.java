package dev.galena.query.rewrite;

import dev.galena.model.FlatFromClause;
import dev.galena.model.FromClauseFlattener;
import dev.galena.model.NameScope;
import dev.galena.model.UnsupportedSqlException;
import dev.galena.query.analyze.AggregateLowering;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.query.analyze.SemiAdditiveCall;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An aggregate block with its FROM and WHERE in flat form, and the rules by which its names are found. */
public final class AggregateBlock {
    private static final int MOST_NESTED_ALIASES = 4;
    private static final Pattern IGNORING_ORDER =
            Pattern.compile("\\w*count\\w*|sum|avg|mean|min|max|stddev\\w*|var\\w+|approx_quantile|bool_\\w+");

    private final Query.Select select;
    private final FlatFromClause rows;
    private final Predicate<Query> standsAlone;
    private final Map<Query, Boolean> checked = new HashMap<>();

    /** Fails with {@link UnsupportedSqlException} if the block has no flat form. */
    public AggregateBlock(
            Query.Select select, AnalyzedStatement statement, Dialect dialect, Predicate<Query> standsAlone) {
        this.select = select;
        this.standsAlone = standsAlone;
        FlatFromClause from = seesOrder(select, dialect)
                ? FromClauseFlattener.flattenInOrder(select.from(), dialect, statement)
                : FromClauseFlattener.flatten(select.from(), dialect, statement);
        rows = from.filteredBy(select.where()
                .map(where -> resolve(where, from.scope(), Set.of()).conjuncts())
                .orElse(List.of()));
    }

    /** Whether it picks or lists rows as they come, as DISTINCT ON and any_value do. */
    private static boolean seesOrder(Query.Select select, Dialect dialect) {
        return select.modifiers().stream()
                        .anyMatch(modifier -> modifier.kind().equals("DISTINCT_MODIFIER")
                                && !modifier.children().isEmpty())
                || select.collect(Expression.class).stream()
                        .filter(expression -> isAggregate(expression, dialect))
                        .anyMatch(aggregate -> !(aggregate instanceof Expression.Call call
                                && (IGNORING_ORDER.matcher(call.name()).matches()
                                        || SemiAdditiveCall.of(call).isPresent())));
    }

    /** Whether a SELECT gives the same result when equal rows are merged into one with their states. */
    public static boolean aggregates(Query.Select select, Dialect dialect) {
        return groups(select, dialect)
                || select.modifiers().stream()
                        .anyMatch(modifier -> modifier.kind().equals("DISTINCT_MODIFIER"));
    }

    static boolean groups(Query.Select select, Dialect dialect) {
        return !select.grouping().equals(Query.Grouping.NONE)
                || select.children().stream()
                        .anyMatch(child -> child instanceof Expression expression && hasAggregate(expression, dialect));
    }

    static boolean hasAggregate(Expression expression, Dialect dialect) {
        return isAggregate(expression, dialect)
                || expression.children().stream()
                        .anyMatch(child -> child instanceof Expression inner && hasAggregate(inner, dialect));
    }

    static boolean isAggregate(Expression expression, Dialect dialect) {
        if (expression instanceof Expression.Call call) {
            return dialect.kindOf(call.name()) == Dialect.FunctionKind.AGGREGATE
                    || call.name().equals(AggregateLowering.INTERSECT_COUNT)
                    || SemiAdditiveCall.of(call).isPresent();
        }
        return expression instanceof Expression.Other other
                && other.syntax().kind().equals("FUNCTION")
                && dialect.kindOf(Sql.fold(other.syntax().property("function_name"))) == Dialect.FunctionKind.AGGREGATE;
    }

    Query.Select select() {
        return select;
    }

    public FlatFromClause rows() {
        return rows;
    }

    /** An expression over single rows. A name is a column if there is one, and else an alias of the select list. */
    Expression resolve(Expression written) {
        return resolve(written, rows.scope(), Set.of());
    }

    private Expression resolve(Expression written, NameScope scope, Set<Integer> expanding) {
        return written.replaceColumns(column -> scope.find(column).orElseGet(() -> {
            int item = aliasIndex(column)
                    .filter(index -> !expanding.contains(index))
                    .orElseThrow(() -> new UnsupportedSqlException(String.join(".", column.path())
                            + " is not a column of the block's own tables: it belongs to an outer query or a lambda."));
            return resolve(
                    aliased(item, expanding.size()),
                    scope,
                    Stream.concat(expanding.stream(), Stream.of(item)).collect(Collectors.toSet()));
        }));
    }

    /** What an alias stands for, within so many other aliases. */
    Expression aliased(int index, int within) {
        if (within > MOST_NESTED_ALIASES) {
            throw new UnsupportedSqlException("Aliases refer to each other too deeply.");
        }
        return item(index);
    }

    /** A select item without its alias. */
    Expression item(int index) {
        Expression item = select.items().get(index);
        return item instanceof Expression.Named named ? named.expression() : item;
    }

    /** The select item that has this name as its alias. */
    Optional<Integer> aliasIndex(Expression.Column name) {
        return only(name, item -> item instanceof Expression.Named named && Sql.sameName(named.alias(), name.name()));
    }

    /** The select item that a bare name in ORDER BY means. */
    Optional<Integer> outputIndex(Expression.Column name) {
        return aliasIndex(name)
                .or(() -> only(
                        name,
                        item -> item instanceof Expression.Column column && Sql.sameName(column.name(), name.name())));
    }

    private Optional<Integer> only(Expression.Column name, Predicate<Expression> test) {
        List<Integer> found = IntStream.range(0, select.items().size())
                .filter(i -> name.path().size() == 1 && test.test(select.items().get(i)))
                .boxed()
                .toList();
        if (found.stream().map(this::item).distinct().count() > 1) {
            throw new UnsupportedSqlException("Two result columns are named " + name.name() + ". Rename one.");
        }
        return found.stream().findFirst();
    }

    void requireUncorrelated(Query subquery) {
        if (!checked.computeIfAbsent(subquery, standsAlone::test)) {
            throw new UnsupportedSqlException("A subquery refers to the block's rows. Write it as a join.");
        }
    }
}
