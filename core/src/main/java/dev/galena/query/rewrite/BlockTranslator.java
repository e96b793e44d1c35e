package dev.galena.query.rewrite;

import dev.galena.model.FlatFromClause;
import dev.galena.model.Join;
import dev.galena.model.NameScope;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rewrites a block's FROM, its columns and its aggregate calls. All else in it is left to DuckDB. */
public final class BlockTranslator {
    private final AggregateBlock block;
    private final Query.Select select;
    private final StarSchemaMatch star;
    private final CuboidLayout layout;
    private final Dialect dialect;
    private final RowTranslator rows;
    private final AggregateTranslator aggregates;
    private final boolean grouped;
    private final Set<Expression> groupKeys = new HashSet<>();
    private final Set<String> groupKeysAsWritten = new HashSet<>();
    private final List<Expression> timeConditions = new ArrayList<>();
    private final List<Expression> sourceFilters = new ArrayList<>();
    private final Map<FlatFromClause.TableRef, Expression> outerConditions = new HashMap<>();
    private final Set<TruncatedComparisons.Found> truncated = new LinkedHashSet<>();
    private int aliasDepth;

    public BlockTranslator(AggregateBlock block, StarSchemaMatch star, CuboidLayout layout, Dialect dialect) {
        this.block = block;
        this.star = star;
        this.layout = layout;
        this.dialect = dialect;
        select = block.select();
        rows = new RowTranslator(block, star, layout, dialect);
        aggregates = new AggregateTranslator(rows, star, layout, dialect);
        grouped = AggregateBlock.groups(select, dialect);
    }

    /** The block over a cuboid's columns, still with its old FROM. */
    public Query.Select translate() {
        Optional<Expression> where = where();
        for (FlatFromClause.TableRef tableRef : star.lookups()) {
            tableRef.outerConditions()
                    .ifPresent(on -> outerConditions.put(tableRef, rows.translate(canonical(Expression.and(on)))));
        }
        if (select.grouping().all() || !grouped) {
            IntStream.range(0, select.items().size())
                    .mapToObj(block::item)
                    .filter(item -> !AggregateBlock.hasAggregate(item, dialect))
                    .forEach(this::noteGroupKey);
        }
        Query.Grouping grouping = select.grouping()
                .withKeys(select.grouping().keys().stream().map(this::groupKey).toList());
        List<Expression> items = select.items().stream().map(this::item).toList();
        if (grouping.all()) {
            requireSameGroups(items);
        }
        return new Query.Select(
                items,
                select.from(),
                where,
                grouping,
                select.having().map(having -> result(having, true)),
                select.qualify().map(qualify -> result(qualify, false)),
                select.modifiers().stream()
                        .map(modifier -> modifier.map(child -> ordering((Expression) child)))
                        .toList());
    }

    /** What the translated block needs of the cube. */
    public RequiredColumns demand() {
        if (rows.measures().isEmpty() && rows.keys().isEmpty()) {
            rows.use(layout.rowCount());
        }
        return new RequiredColumns(
                rows.keys(),
                rows.measures(),
                aggregates.needsPeriod(),
                star.joins(),
                timeConditions,
                sourceFilters,
                aggregates.plainAggregates());
    }

    /** The comparisons of a truncated TIMESTAMPTZ that the translation may evaluate otherwise than the source would. */
    public Set<TruncatedComparisons.Found> truncatedComparisons() {
        return truncated;
    }

    private Expression canonical(Expression flat) {
        Expression canonical = star.canonical(flat);
        truncated.addAll(truncatedIn(canonical));
        return canonical;
    }

    private List<TruncatedComparisons.Found> truncatedIn(Expression canonical) {
        return TruncatedComparisons.in(canonical, layout.cube().timeline().zone()).stream()
                .filter(found -> dialect.firstImpurePart(found.comparison()).isEmpty())
                .filter(found -> dialect.typeOf(found.time(), star::typeOf).equals(SqlType.TIMESTAMPTZ))
                .toList();
    }

    /** Whether a source leg spells the comparison as this block's WHERE does, so that DuckDB treats both alike. */
    private boolean isWrittenInWhere(TruncatedComparisons.Found found) {
        return found.time() instanceof Expression.Column
                && select.where().stream()
                        .flatMap(where -> TruncatedComparisons.in(
                                where, layout.cube().timeline().zone())
                                .stream())
                        .anyMatch(written -> star.canonical(block.resolve(written.comparison()))
                                .equals(found.comparison()));
    }

    /** The translated block over these legs, and the tables that are looked up. */
    public Query.Select over(Query.Select translated, String legs) {
        Relation from = new Relation.Verbatim(legs, CuboidRows.ALIAS);
        for (FlatFromClause.TableRef tableRef : star.lookups().stream()
                .sorted(Comparator.comparing(FlatFromClause.TableRef::isOuter))
                .toList()) {
            from = new Relation.Join(
                    tableRef.isOuter() ? Relation.Join.Kind.LEFT : Relation.Join.Kind.INNER,
                    from,
                    AnalyzedStatement.reference(tableRef.table(), tableRef.id(), List.of()),
                    Optional.ofNullable(outerConditions.get(tableRef)),
                    List.of());
        }
        return translated.withFrom(from, translated.where());
    }

    private Optional<Expression> where() {
        List<Expression> conjuncts = new ArrayList<>();
        for (Join join : star.innerJoins()) {
            conjuncts.add(rows.use(layout.joinFlag(join.id())));
            sourceFilters.add(layout.joinFlag(join.id()).dimension().expression());
        }
        for (Expression filter : star.filters()) {
            boolean pure = dialect.firstImpurePart(filter).isEmpty();
            if (pure && TimeConditionEvaluator.isExact(filter, layout.cube().time(), dialect)) {
                timeConditions.add(filter);
                truncatedIn(filter).stream()
                        .filter(found -> !isWrittenInWhere(found))
                        .forEach(truncated::add);
                continue;
            }
            truncated.addAll(truncatedIn(filter));
            conjuncts.add(rows.translate(filter));
            if (pure && filter.columns().stream().noneMatch(star::isLookedUp)) {
                sourceFilters.add(filter);
            }
        }
        return conjuncts.isEmpty() ? Optional.empty() : Optional.of(Expression.and(conjuncts));
    }

    private Expression item(Expression written) {
        if (written instanceof Expression.Named named) {
            return new Expression.Named(result(named.expression(), false), named.alias());
        }
        Expression translated = result(written, false);
        return written instanceof Expression.Column column
                ? new Expression.Named(translated, block.rows().scope().nameOf(column))
                : translated;
    }

    /** GROUP BY ALL passes over constants. It then gives one row even for no rows, or with no aggregate, every row. */
    private void requireSameGroups(List<Expression> translated) {
        if (columnsOutsideAggregates(translated).findAny().isEmpty()
                && (select.items().stream().noneMatch(item -> AggregateBlock.hasAggregate(item, dialect))
                        || columnsOutsideAggregates(select.items())
                                .anyMatch(column ->
                                        block.rows().scope().find(column).isPresent()))) {
            throw new CubeMissException("GROUP BY ALL finds only constants. List the group keys.");
        }
    }

    private Stream<Expression.Column> columnsOutsideAggregates(List<Expression> items) {
        return items.stream()
                .map(item -> item.replace(part -> AggregateBlock.isAggregate(part, dialect)
                        ? Optional.of(Expression.Literal.NULL)
                        : Optional.empty()))
                .flatMap(item -> item.columns().stream());
    }

    private Expression groupKey(Expression key) {
        Optional<Integer> item = Optional.empty();
        if (key instanceof Expression.Literal literal && literal.kind().equals("INTEGER")) {
            item = Optional.of(Integer.parseInt(literal.text().replace("_", "")) - 1);
        } else if (key instanceof Expression.Column column
                && block.rows().scope().find(column).isEmpty()) {
            item = block.aliasIndex(column);
        }
        noteGroupKey(item.map(block::item).orElse(key));
        return item.isPresent()
                ? Expression.Literal.of(item.get() + 1L)
                : rows.translate(canonical(block.resolve(key)));
    }

    private void noteGroupKey(Expression written) {
        boolean newValue = groupKeys.add(canonical(block.resolve(written)));
        boolean newSpelling = groupKeysAsWritten.add(spelling(written));
        // They would become one key, which no grouping set could leave half out.
        if (newSpelling && !newValue && select.grouping().sets().size() > 1) {
            throw new CubeMissException(
                    "Two keys of the grouping sets are the same value under different names. Use one name.");
        }
    }

    private static String spelling(Expression written) {
        return ExpressionNormalizer.text(written.replaceColumns(column -> new Expression.Column(column.name())));
    }

    /** A term of ORDER BY, DISTINCT ON or LIMIT, where a bare name means a result column first. */
    private Expression ordering(Expression term) {
        if (term instanceof Expression.Column column) {
            Optional<Integer> item = block.outputIndex(column);
            if (item.isPresent()) {
                return Expression.Literal.of(item.get() + 1L);
            }
        }
        String kind = term instanceof Expression.Other other ? other.syntax().kind() : "";
        if (kind.equals("COLLATE")
                && term.children().get(0) instanceof Expression.Column column
                && block.outputIndex(column).isPresent()) {
            return term.mapChildren(
                    child -> result(block.item(block.outputIndex(column).get()), false));
        }
        // ORDER BY ALL
        return kind.equals("STAR") && term.children().isEmpty() ? term : result(term, false);
    }

    /**
     * An expression over groups.
     *
     * @param inHaving there, a name that is not a group key is an alias before it is a column
     */
    private Expression result(Expression written, boolean inHaving) {
        if (AggregateBlock.isAggregate(written, dialect)) {
            return aggregates.translate(canonical(block.resolve(written)));
        }
        if (written instanceof Expression.Literal) {
            return written;
        }
        Optional<Integer> alias =
                written instanceof Expression.Column column ? block.aliasIndex(column) : Optional.empty();
        Optional<Expression> overColumns = overColumns(written);
        if (overColumns.filter(groupKeys::contains).isPresent()) {
            requireSameKey(
                    written,
                    inHaving
                            && alias.filter(item ->
                                            !overColumns(block.item(item)).equals(overColumns))
                                    .isPresent());
            return rows.translate(overColumns.get());
        }
        if (alias.isPresent() && (inHaving || overColumns.isEmpty())) {
            return aliased(alias.get());
        }
        if (written instanceof Expression.Column) {
            return rows.translate(canonical(block.resolve(written)));
        }
        if (grouped
                && written instanceof Expression.Other window
                && window.syntax().kind().equals("WINDOW")) {
            return window.mapChildren(child -> result((Expression) child, inHaving));
        }
        return rows.rebuild(written, child -> result(child, inHaving));
    }

    private Expression aliased(int item) {
        Expression translated = result(block.aliased(item, aliasDepth++), false);
        aliasDepth--;
        return translated;
    }

    /** Refuses the cases in which DuckDB would not take an expression for the group key that it equals. */
    private void requireSameKey(Expression written, boolean alsoAlias) {
        if (alsoAlias && select.grouping().all()) {
            throw new CubeMissException("A name in HAVING is both a column and an alias. Rename the alias.");
        }
        if (select.grouping().sets().size() > 1
                && !(written instanceof Expression.Column)
                && !groupKeysAsWritten.contains(spelling(written))) {
            throw new CubeMissException(
                    "An expression is spelled differently in the grouping sets and outside them. Spell it the same way.");
        }
    }

    /** The canonical form of an expression in which every name is a column. */
    private Optional<Expression> overColumns(Expression written) {
        NameScope scope = block.rows().scope();
        return written.columns().stream().allMatch(column -> scope.find(column).isPresent())
                ? Optional.of(canonical(scope.resolve(written)))
                : Optional.empty();
    }
}
