package dev.galena.query.rewrite;

import dev.galena.model.FlatFromClause;
import dev.galena.model.FromClauseFlattener;
import dev.galena.model.NameScope;
import dev.galena.model.UnsupportedSqlException;
import dev.galena.query.analyze.Aggregates;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import java.util.ArrayList;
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

/**
 * An aggregate block whose FROM and WHERE are flattened into tables and conditions. It resolves the names in the block.
 */
public final class AggregateBlock {
    private static final int MAX_ALIAS_DEPTH = 4;
    private static final Pattern ORDER_INSENSITIVE = Pattern.compile(
            "\\w*count\\w*|sum|avg|mean|min|max|stddev\\w*|var\\w+|approx_quantile|intersect_value|bool_\\w+");

    private final Query.Select select;
    private final FlatFromClause from;
    private final Predicate<Query> isUncorrelated;
    private final Map<Query, Boolean> uncorrelatedSubqueries = new HashMap<>();

    /** Fails with {@link UnsupportedSqlException} if the block's FROM cannot be flattened. */
    public AggregateBlock(
            Query.Select select,
            AnalyzedStatement statement,
            Dialect dialect,
            Predicate<Query> isUncorrelated,
            FromClauseFlattener.SubqueryBinder subqueries) {
        this.select = select;
        this.isUncorrelated = isUncorrelated;
        FlatFromClause flat = FromClauseFlattener.flatten(
                select.from(), dialect, statement, subqueries, dependsOnRowOrder(select, dialect));
        from = flat.filteredBy(select.where()
                .map(where -> resolve(where, flat.scope(), Set.of()).conjuncts())
                .orElse(List.of()));
    }

    private AggregateBlock(AggregateBlock block, FlatFromClause from) {
        select = block.select;
        isUncorrelated = block.isUncorrelated;
        this.from = from;
    }

    /** See {@link FlatFromClause#withRulesAsMasks}. */
    public Optional<AggregateBlock> withRulesAsMasks() {
        return from.withRulesAsMasks().map(masked -> new AggregateBlock(this, masked));
    }

    /** Whether the result can depend on the order of the rows, as with DISTINCT ON and any_value. */
    private static boolean dependsOnRowOrder(Query.Select select, Dialect dialect) {
        return select.modifiers().stream()
                        .anyMatch(modifier -> modifier.kind().equals("DISTINCT_MODIFIER")
                                && !modifier.children().isEmpty())
                || select.children().stream()
                        .filter(Expression.class::isInstance)
                        .flatMap(clause -> clause.collect(Expression.class).stream())
                        .filter(expression -> Aggregates.isAggregate(expression, dialect))
                        .anyMatch(aggregate -> !(aggregate instanceof Expression.Call call
                                && (ORDER_INSENSITIVE.matcher(call.name()).matches() || Aggregates.isInternal(call))));
    }

    /**
     * Whether a SELECT aggregates, groups or has DISTINCT. Such a SELECT can read pre-aggregated rows and give the same
     * result.
     */
    public static boolean isAggregateBlock(Query.Select select, Dialect dialect) {
        return isGrouped(select, dialect)
                || select.modifiers().stream()
                        .anyMatch(modifier -> modifier.kind().equals("DISTINCT_MODIFIER"));
    }

    public static boolean isGrouped(Query.Select select, Dialect dialect) {
        return !select.grouping().equals(Query.Grouping.NONE)
                || select.children().stream()
                        .anyMatch(child ->
                                child instanceof Expression expression && Aggregates.hasAggregate(expression, dialect));
    }

    Query.Select select() {
        return select;
    }

    public FlatFromClause from() {
        return from;
    }

    /**
     * Resolves the names in a row expression. A name means a column if there is one, and otherwise an alias of the
     * select list.
     */
    Expression resolve(Expression written) {
        return resolve(written, from.scope(), Set.of());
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

    /** The expression behind an alias. {@code depth} is how many other aliases are being expanded. */
    Expression aliased(int index, int depth) {
        if (depth > MAX_ALIAS_DEPTH) {
            throw new UnsupportedSqlException("Aliases refer to each other too deeply.");
        }
        return item(index);
    }

    /** The select item that a group key names by its position or its alias. */
    Optional<Integer> itemOf(Expression key) {
        if (key instanceof Expression.Literal literal && literal.kind().equals("INTEGER")) {
            return Optional.of(Integer.parseInt(literal.text().replace("_", "")) - 1);
        }
        return key instanceof Expression.Column column
                        && from.scope().find(column).isEmpty()
                ? aliasIndex(column)
                : Optional.empty();
    }

    /** What the block groups by, as written, with select items in place of their positions and aliases. */
    List<Expression> groupKeys(Dialect dialect) {
        Stream<Expression> items = select.grouping().all() || !isGrouped(select, dialect)
                ? select.items().stream()
                        .map(Expression::withoutAlias)
                        .filter(item -> !Aggregates.hasAggregate(item, dialect))
                : Stream.empty();
        return Stream.concat(
                        items,
                        select.grouping().keys().stream()
                                .map(key -> itemOf(key).map(this::item).orElse(key)))
                .toList();
    }

    /** The block's own aggregate calls, as written. */
    List<Expression> aggregates(Dialect dialect) {
        List<Expression> found = new ArrayList<>();
        select.mapChildren(clause -> clause instanceof Expression expression
                ? expression.replace(part ->
                        Optional.of(part).filter(call -> Aggregates.isAggregate(call, dialect) && found.add(call)))
                : clause);
        return found;
    }

    /** A select item without its alias. */
    Expression item(int index) {
        Expression item = select.items().get(index);
        return item.withoutAlias();
    }

    /** The select item that has this name as its alias. */
    Optional<Integer> aliasIndex(Expression.Column name) {
        return uniqueItem(
                name, item -> item instanceof Expression.Named named && Sql.sameName(named.alias(), name.name()));
    }

    /** The select item that a bare name in ORDER BY means. */
    Optional<Integer> outputIndex(Expression.Column name) {
        return aliasIndex(name)
                .or(() -> uniqueItem(
                        name,
                        item -> item instanceof Expression.Column column && Sql.sameName(column.name(), name.name())));
    }

    private Optional<Integer> uniqueItem(Expression.Column name, Predicate<Expression> test) {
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
        if (!uncorrelatedSubqueries.computeIfAbsent(subquery, isUncorrelated::test)) {
            throw new UnsupportedSqlException("A subquery refers to the block's rows. Write it as a join.");
        }
    }
}
