package dev.galena.query.memory;

import dev.galena.measure.SketchMeasure;
import dev.galena.measure.StoredColumn;
import dev.galena.model.UnsupportedSqlException;
import dev.galena.query.rewrite.RequiredColumns;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Compiles a statement for {@link JavaFinisher}: its only block, and any SELECTs around it that read nothing else. */
final class JavaFinisherCompiler {
    private static final int MAX_PRECISION = 38;

    /** DuckDB evaluates each on a whole dictionary, so with more it is quicker at finishing the statement. */
    private static final int MAX_EVALUATED_CONDITIONS = 2;

    private final InMemoryBlock block;
    private final Dialect dialect;
    private final Map<String, Query.Cte> ctes = new HashMap<>();
    private final List<StoredColumn> keyColumns;
    private final List<Expression> keys = new ArrayList<>();
    private final List<InMemoryBlock.ColumnExpression> aggregateConditions = new ArrayList<>();
    private final List<GroupColumns.Aggregate> aggregates = new ArrayList<>();
    private final List<CompiledSelect> selects = new ArrayList<>();
    private List<List<Integer>> sets = List.of();
    private int expressions;

    /** @param block grouped by the statement's own keys, and by its aggregates' conditions */
    record Compiled(InMemoryBlock block, JavaFinisher finisher) {}

    private JavaFinisherCompiler(Query rest, InMemoryBlock block, Dialect dialect) {
        this.block = block;
        this.dialect = dialect;
        keyColumns = block.keys().stream()
                .map(InMemoryBlock.ColumnExpression::column)
                .toList();
        // Scopes do not matter, since no cube serves a statement whose CTEs share a name.
        rest.allCtes().forEach(cte -> ctes.put(Sql.fold(cte.name()), cte));
    }

    /**
     * Absent if only DuckDB can finish the statement.
     *
     * @param rest the statement without the conditions that the block applies
     */
    static Optional<Compiled> compile(Query rest, List<SqlType> types, InMemoryBlock block, Dialect dialect) {
        try {
            return Optional.of(new JavaFinisherCompiler(rest, block, dialect).compile(rest, types));
        } catch (UnsupportedSqlException leftToDuckDb) {
            return Optional.empty();
        }
    }

    private Compiled compile(Query rest, List<SqlType> types) {
        add(rest);
        List<VectorExpression> items = selects.get(selects.size() - 1).items();
        require(items.size() == types.size()
                && IntStream.range(0, items.size())
                        .allMatch(i -> JavaFinisher.canReturn(items.get(i).type(), types.get(i))));
        require(aggregateConditions.stream()
                        .filter(condition -> !DictionaryEvaluator.isLookup(condition))
                        .count()
                <= MAX_EVALUATED_CONDITIONS);
        // Only numbers are merged a second time.
        require((aggregateConditions.isEmpty() && sets.size() == 1)
                || aggregates.stream().noneMatch(aggregate -> aggregate.kind() == GroupColumns.Kind.DISTINCT_COUNT));
        return new Compiled(
                new InMemoryBlock(
                        block.planner(),
                        block.timeConditions(),
                        block.conditions(),
                        keys.stream().map(this::ofOneColumn).toList(),
                        aggregateConditions,
                        block.states()),
                new JavaFinisher(new GroupColumns(keys.size(), sets, aggregates), selects, expressions, types));
    }

    /** Compiles a query after the one that it reads. Returns the names of its columns, which are empty without an alias. */
    private List<String> add(Query query) {
        if (query instanceof Query.With with) {
            return add(with.body());
        }
        require(query instanceof Query.Select);
        Query.Select select = (Query.Select) query;
        if (select.from() instanceof Relation.Verbatim) {
            require(select.where().isEmpty());
            readGrouping(select);
            return addClauses(select, select.having(), this::keyOrAggregate);
        }
        require(select.grouping().equals(Query.Grouping.NONE) && select.having().isEmpty());
        List<String> names = add(subquery(select.from()));
        require(!names.contains("") && Set.copyOf(names).size() == names.size());
        List<VectorExpression> inputs = selects.get(selects.size() - 1).items();
        return addClauses(withPlainColumns(select, names), select.where(), expression -> {
            int index = expression instanceof Expression.Column column
                            && column.path().size() == 1
                    ? names.indexOf(Sql.fold(column.name()))
                    : -1;
            return index < 0
                    ? Optional.empty()
                    : Optional.of(
                            VectorExpression.column(index, inputs.get(index).type()));
        });
    }

    private List<String> addClauses(
            Query.Select select, Optional<Expression> filter, Function<Expression, Optional<VectorExpression>> inputs) {
        SelectCompiler compiler = new SelectCompiler(inputs);
        selects.add(compiler.compile(select, withoutAliases(select), filter));
        expressions += compiler.size();
        return select.items().stream().map(JavaFinisherCompiler::name).toList();
    }

    private static List<Expression> withoutAliases(Query.Select select) {
        return select.items().stream().map(Expression::withoutAlias).toList();
    }

    private static String name(Expression item) {
        return item instanceof Expression.Named named ? Sql.fold(named.alias()) : "";
    }

    private Query subquery(Relation from) {
        if (from instanceof Relation.Derived derived && derived.columnAliases().isEmpty()) {
            return derived.query();
        }
        require(from instanceof Relation.Table table && table.columnAliases().isEmpty());
        return Optional.ofNullable(ctes.get(Sql.fold(from.bareName())))
                .filter(found -> found.columnAliases().isEmpty())
                .orElseThrow(JavaFinisherCompiler::unsupported)
                .query();
    }

    /** Expands {@code *}, and gives ORDER BY the items that its aliases name. Every name then means an input column. */
    private static Query.Select withPlainColumns(Query.Select select, List<String> inputs) {
        List<Expression> items = new ArrayList<>();
        Map<String, Expression> aliases = new HashMap<>();
        for (Expression item : select.items()) {
            if (item.equals(new Expression.Star(""))) {
                inputs.forEach(name -> items.add(new Expression.Named(new Expression.Column(name), name)));
            } else if (item instanceof Expression.Named named) {
                // Which of two things a name means depends on the clause.
                require((!inputs.contains(name(item))
                                || named.expression().equals(new Expression.Column(named.alias())))
                        && aliases.put(name(item), Expression.Literal.of(items.size() + 1L)) == null);
                items.add(item);
            } else {
                items.add(item instanceof Expression.Column column ? new Expression.Named(item, column.name()) : item);
            }
        }
        List<OpaqueSyntax> modifiers = select.modifiers().stream()
                .map(modifier -> modifier.kind().equals("ORDER_MODIFIER")
                        ? modifier.map(term -> term instanceof Expression.Column column
                                        && column.path().size() == 1
                                ? aliases.getOrDefault(Sql.fold(column.name()), column)
                                : term)
                        : modifier)
                .toList();
        return new Query.Select(
                items, select.from(), select.where(), select.grouping(), select.having(), select.qualify(), modifiers);
    }

    private void readGrouping(Query.Select select) {
        List<Expression> items = withoutAliases(select);
        Query.Grouping grouping = select.grouping();
        List<Expression> written = (grouping.all()
                        ? items.stream()
                                .filter(item -> !item.columns().isEmpty()
                                        && InMemoryBlock.ColumnExpression.dependsOnOneRow(item, dialect))
                        : grouping.keys().stream()
                                .map(key -> key instanceof Expression.Literal
                                        ? items.get(SelectCompiler.count(key) - 1)
                                        : key))
                .toList();
        keys.addAll(written.stream().distinct().toList());
        keys.forEach(key -> require(ColumnDictionary.hasCanonicalText(typeOf(key))));
        require(grouping.sets().size() <= 1 || keys.size() == written.size());
        sets = grouping.sets().size() > 1
                ? grouping.sets()
                : List.of(IntStream.range(0, keys.size()).boxed().toList());
    }

    private SqlType typeOf(Expression key) {
        InMemoryBlock.ColumnExpression found = ofOneColumn(key);
        return dialect.typeOf(found.expression(), column -> found.column().type());
    }

    private InMemoryBlock.ColumnExpression ofOneColumn(Expression expression) {
        return InMemoryBlock.ColumnExpression.of(expression, keyColumns, dialect)
                .filter(found -> found.maySeeAllValues(block.planner().requiredColumns(), dialect))
                .orElseThrow(JavaFinisherCompiler::unsupported);
    }

    private Optional<VectorExpression> keyOrAggregate(Expression expression) {
        int key = keys.indexOf(expression);
        return key >= 0
                ? Optional.of(VectorExpression.column(key, new VectorExpression.Key(key, typeOf(expression))))
                : Optional.ofNullable(block.planner()
                                .requiredColumns()
                                .plainAggregates()
                                .get(expression))
                        .map(this::aggregate);
    }

    private VectorExpression aggregate(RequiredColumns.PlainAggregate plain) {
        List<Integer> states = plain.measures().stream()
                .map(measure -> block.states().indexOf(measure.columns().get(0)))
                .toList();
        GroupColumns.Kind kind = switch (plain.function()) {
            case "count", "approx_count_distinct" ->
                plain.measures().get(0) instanceof SketchMeasure
                        ? GroupColumns.Kind.DISTINCT_COUNT
                        : GroupColumns.Kind.COUNT;
            case "sum", "min", "max" -> GroupColumns.Kind.TOTAL;
            case "avg" -> GroupColumns.Kind.AVERAGE;
            default -> throw unsupported();
        };
        SqlType type = plain.type();
        require(!states.contains(-1) && (type.equals(SqlType.DOUBLE) || type.isExactNumber()));
        SqlType stored = block.states().get(states.get(0)).type();
        require(kind != GroupColumns.Kind.TOTAL
                || (type.isFloating() == stored.isFloating() && type.scale() == stored.scale()));
        List<Integer> conditions = plain.conditions().stream()
                .map(condition -> keys.size() + indexIn(aggregateConditions, ofOneColumn(condition)))
                .toList();
        boolean wide = type.equals(SqlType.BIGINT)
                || type.equals(SqlType.HUGEINT)
                || type.equals(SqlType.decimal(MAX_PRECISION, type.scale()));
        return VectorExpression.column(
                keys.size() + indexIn(aggregates, new GroupColumns.Aggregate(kind, states, conditions)),
                type.isExactNumber() ? new VectorExpression.Exact(type.scale(), wide) : VectorExpression.DOUBLE);
    }

    /** Adds the element if it is new. */
    private static <T> int indexIn(List<T> list, T element) {
        if (!list.contains(element)) {
            list.add(element);
        }
        return list.indexOf(element);
    }

    private static void require(boolean supported) {
        if (!supported) {
            throw unsupported();
        }
    }

    private static UnsupportedSqlException unsupported() {
        return new UnsupportedSqlException("This statement is left to DuckDB.");
    }
}
