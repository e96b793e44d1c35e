package dev.galena.query.rewrite;

import dev.galena.model.FlatFromClause;
import dev.galena.model.Join;
import dev.galena.model.NameScope;
import dev.galena.query.analyze.Aggregates;
import dev.galena.query.analyze.AnalyzedStatement;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Rewrites a block's FROM, its columns and its aggregate calls to read a cuboid. Everything else in it is left for
 * DuckDB to run.
 */
public final class BlockTranslator {
    private final AggregateBlock block;
    private final Query.Select select;
    private final StarSchemaMatch star;
    private final CuboidLayout layout;
    private final Dialect dialect;
    private final RowTranslator rows;
    private final AggregateTranslator aggregates;
    private final boolean grouped;
    private final GroupKeys groupKeys;
    private final List<Expression> timeConditions = new ArrayList<>();
    private final List<Expression> sourceFilters = new ArrayList<>();
    private final Map<FlatFromClause.TableRef, Expression> outerConditions = new HashMap<>();
    private final Set<DateTruncComparisons.Comparison> dateTruncComparisons = new LinkedHashSet<>();
    private int aliasDepth;
    private int ruleConjuncts;

    /**
     * @param allowsTimeSteps whether to accept expressions of the timestamp that are constant only in some periods. The
     *     plan must then read the other periods from the source.
     */
    public BlockTranslator(
            AggregateBlock block, StarSchemaMatch star, CuboidLayout layout, Dialect dialect, boolean allowsTimeSteps) {
        this.block = block;
        this.star = star;
        this.layout = layout;
        this.dialect = dialect;
        select = block.select();
        rows = new RowTranslator(block, star, layout, dialect, allowsTimeSteps);
        aggregates = new AggregateTranslator(rows, star, layout, dialect);
        grouped = AggregateBlock.isGrouped(select, dialect);
        groupKeys = new GroupKeys(select.grouping(), block.from().scope());
    }

    /** The block rewritten over a cuboid's columns. It keeps its old FROM until {@link #withScans} replaces that. */
    public Query.Select translate() {
        Optional<Expression> where = translateWhere();
        for (FlatFromClause.TableRef tableRef : star.lookups()) {
            tableRef.outerConditions()
                    .ifPresent(on -> outerConditions.put(tableRef, rows.translate(canonical(Expression.and(on)))));
        }
        block.groupKeys(dialect).forEach(this::addGroupKey);
        Query.Grouping grouping = select.grouping()
                .withKeys(select.grouping().keys().stream()
                        .map(this::translateGroupKey)
                        .toList());
        List<Expression> items =
                select.items().stream().map(this::translateItem).toList();
        if (grouping.all()) {
            requireSameGroups(items);
        }
        return new Query.Select(
                items,
                select.from(),
                where,
                grouping,
                select.having().map(having -> translateResult(having, true)),
                select.qualify().map(qualify -> translateResult(qualify, false)),
                select.modifiers().stream()
                        .map(modifier -> modifier.map(child -> translateModifierTerm((Expression) child)))
                        .toList());
    }

    /** What the translated block needs from the cube. Call it after {@link #translate}. */
    public RequiredColumns requiredColumns() {
        if (rows.measures().isEmpty() && rows.keys().isEmpty()) {
            rows.use(layout.rowCount());
        }
        return new RequiredColumns(
                rows.keys(),
                rows.measures(),
                aggregates.needsPeriod(),
                star.joins(),
                timeConditions,
                rows.timeSteps(),
                sourceFilters,
                aggregates.plainAggregates(),
                block.from().hasRules() ? OptionalInt.of(ruleConjuncts) : OptionalInt.empty());
    }

    /** Whether a translation that allows {@link TimeSteps} might succeed where this one missed. */
    public boolean lackedTimestamp() {
        return rows.lackedTimestamp();
    }

    /**
     * The comparisons of {@code date_trunc} on a TIMESTAMPTZ that the translated block may evaluate differently from
     * the source.
     */
    public Set<DateTruncComparisons.Comparison> dateTruncComparisons() {
        return dateTruncComparisons;
    }

    private Expression canonical(Expression flat) {
        Expression canonical = star.canonical(flat);
        dateTruncComparisons.addAll(dateTruncComparisonsIn(canonical));
        return canonical;
    }

    private List<DateTruncComparisons.Comparison> dateTruncComparisonsIn(Expression canonical) {
        return DateTruncComparisons.findIn(canonical, layout.cube().timeline().zone()).stream()
                .filter(comparison ->
                        dialect.firstImpurePart(comparison.expression()).isEmpty())
                .filter(comparison -> star.typeOfExpression(comparison.time()).equals(SqlType.TIMESTAMPTZ))
                .toList();
    }

    /**
     * Whether a source scan writes the comparison as this block's WHERE does, so that DuckDB optimizes both in the same
     * way.
     */
    private boolean isWrittenInWhere(DateTruncComparisons.Comparison comparison) {
        return comparison.time() instanceof Expression.Column
                && select.where().stream()
                        .flatMap(where -> DateTruncComparisons.findIn(
                                where, layout.cube().timeline().zone())
                                .stream())
                        .anyMatch(written -> star.canonical(block.resolve(written.expression()))
                                .equals(comparison.expression()));
    }

    /** The translated block with a new FROM: the SQL of its scans, joined to the lookup tables. */
    public Query.Select withScans(Query.Select translated, String scanSql) {
        Relation from = new Relation.Verbatim(scanSql, CuboidRows.ALIAS);
        for (FlatFromClause.TableRef tableRef : star.lookups().stream()
                .sorted(Comparator.comparing(FlatFromClause.TableRef::isOuter))
                .toList()) {
            from = new Relation.Join(
                    tableRef.isOuter() ? Relation.Join.Kind.LEFT : Relation.Join.Kind.INNER,
                    from,
                    tableRef.subquery()
                            .or(() -> tableRef.rule()
                                    .map(rule -> new Relation.Derived(rule.rows(), tableRef.id(), List.of())))
                            .orElseGet(
                                    () -> AnalyzedStatement.tableReference(tableRef.table(), tableRef.id(), List.of())),
                    Optional.ofNullable(outerConditions.get(tableRef)),
                    List.of());
        }
        return translated.withFrom(from, translated.where());
    }

    private Optional<Expression> translateWhere() {
        List<Expression> conjuncts = new ArrayList<>();
        for (Join join : star.innerJoins()) {
            conjuncts.add(rows.use(layout.joinFlag(join.id())));
            sourceFilters.add(layout.joinFlag(join.id()).dimension().expression());
        }
        List<Expression> rules = star.rules();
        for (Expression filter : star.filters()) {
            boolean isRule = rules.contains(filter);
            boolean pure = dialect.firstImpurePart(filter).isEmpty() && (isRule || mayPrecedeRules(filter));
            if (pure && TimeConditionEvaluator.isExact(filter, layout.cube().time(), dialect)) {
                timeConditions.add(filter);
                dateTruncComparisonsIn(filter).stream()
                        .filter(comparison -> !isWrittenInWhere(comparison))
                        .forEach(dateTruncComparisons::add);
                continue;
            }
            if (pure
                    && rows.needsTimeSteps(filter)
                    && TimeConditionEvaluator.steps(filter, layout.cube().time(), dialect)
                            .isPresent()) {
                timeConditions.add(filter);
                continue;
            }
            dateTruncComparisons.addAll(dateTruncComparisonsIn(filter));
            boolean overCuboid = filter.columns().stream().noneMatch(star::isLookupColumn);
            List<Expression> translated = translateFilter(filter).conjuncts();
            conjuncts.addAll(isRule && overCuboid ? ruleConjuncts : conjuncts.size(), translated);
            ruleConjuncts += isRule && overCuboid ? translated.size() : 0;
            // In one WHERE with the rules, even a constant that fails would tell whether a row passes the conjuncts
            // before it.
            if (pure && overCuboid && (isRule || !block.from().hasRules())) {
                sourceFilters.add(filter);
            }
        }
        return conjuncts.isEmpty() ? Optional.empty() : Optional.of(Expression.and(conjuncts));
    }

    /**
     * Whether a scan may apply a user's condition on time to rows that the reader may not see. The plan then shows
     * which periods have such times. On a timestamp, the scan of a period's source rows must not fail either.
     */
    private boolean mayPrecedeRules(Expression filter) {
        return !block.from().hasRules()
                || layout.cube().time().instant().isEmpty()
                || (layout.cube().time().readsOnlyTime(filter) && new Leakproof(star::typeOf, dialect).test(filter));
    }

    private Expression translateFilter(Expression filter) {
        try {
            return rows.translate(filter);
        } catch (CubeMissException miss) {
            return aggregates.applyNotNullFilter(filter, miss).orElseThrow(() -> miss);
        }
    }

    private Expression translateItem(Expression written) {
        if (written instanceof Expression.Named named) {
            return new Expression.Named(translateResult(named.expression(), false), named.alias());
        }
        Expression translated = translateResult(written, false);
        return written instanceof Expression.Column column
                ? new Expression.Named(translated, block.from().scope().nameOf(column))
                : translated;
    }

    /**
     * Misses if translation has made every key of GROUP BY ALL a constant. DuckDB ignores constant keys, so it would
     * return one row even for no input or, without an aggregate, every input row.
     */
    private void requireSameGroups(List<Expression> translated) {
        if (columnsOutsideAggregates(translated).findAny().isEmpty()
                && (select.items().stream().noneMatch(item -> Aggregates.hasAggregate(item, dialect))
                        || columnsOutsideAggregates(select.items())
                                .anyMatch(column ->
                                        block.from().scope().find(column).isPresent()))) {
            throw new CubeMissException("GROUP BY ALL finds only constants. List the group keys.");
        }
    }

    private Stream<Expression.Column> columnsOutsideAggregates(List<Expression> items) {
        return items.stream()
                .map(item -> item.replace(part -> Aggregates.isAggregate(part, dialect)
                        ? Optional.of(Expression.Literal.NULL)
                        : Optional.empty()))
                .flatMap(item -> item.columns().stream());
    }

    private Expression translateGroupKey(Expression key) {
        Optional<Integer> item = block.itemOf(key);
        if (item.isEmpty()) {
            return translateKey(key, canonical(block.resolve(key)));
        }
        return key instanceof Expression.Column alias && isRepeatedKey(item.get())
                ? keptAlias(alias)
                : Expression.Literal.of(item.get() + 1L);
    }

    private void addGroupKey(Expression written) {
        groupKeys.add(written, canonical(block.resolve(written)));
    }

    private Expression translateKey(Expression written, Expression canonical) {
        return groupKeys.distinguish(written, canonical, rows.translate(canonical));
    }

    /** Whether a select item is a key of grouping sets that have another key of the same value. */
    private boolean isRepeatedKey(int item) {
        return groupKeys.hasRepeats()
                && select.grouping().keys().stream().map(block::itemOf).anyMatch(Optional.of(item)::equals)
                && groupKeys.isRepeated(canonical(block.resolve(block.item(item))));
    }

    /** An alias that stays as written, since only its name tells DuckDB which of two equal keys is meant. */
    private Expression keptAlias(Expression.Column alias) {
        if (star.lookups().stream()
                .anyMatch(table -> table.schema().find(alias.name()).isPresent())) {
            throw new CubeMissException(
                    alias.name() + " is both an alias and a column of a joined table. Rename the alias.");
        }
        return alias;
    }

    /** A term of ORDER BY, DISTINCT ON or LIMIT, where a bare name means a result column first. */
    private Expression translateModifierTerm(Expression term) {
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
            return term.mapChildren(child ->
                    translateResult(block.item(block.outputIndex(column).get()), false));
        }
        // ORDER BY ALL
        return kind.equals("STAR") && term.children().isEmpty() ? term : translateResult(term, false);
    }

    /**
     * Translates an expression that is evaluated after grouping.
     *
     * @param inHaving whether it is in HAVING, where a name that is not a group key means an alias first, and only then
     *     a column
     */
    private Expression translateResult(Expression written, boolean inHaving) {
        if (Aggregates.isAggregate(written, dialect)) {
            return aggregates.translate(canonical(block.resolve(written)));
        }
        if (written instanceof Expression.Literal) {
            return written;
        }
        Optional<Expression> overColumns = overColumns(written);
        // Aliases may repeat, so one is looked up only where it can matter.
        Optional<Integer> alias = written instanceof Expression.Column column
                        && (overColumns.isEmpty()
                                || (inHaving && (select.grouping().all() || !groupKeys.contains(overColumns.get()))))
                ? block.aliasIndex(column)
                : Optional.empty();
        if (overColumns.filter(groupKeys::contains).isPresent()) {
            if (alias.filter(item -> !overColumns(block.item(item)).equals(overColumns))
                    .isPresent()) {
                throw new CubeMissException("A name in HAVING is both a column and an alias. Rename the alias.");
            }
            groupKeys.requireSameSpelling(written);
            return translateKey(written, overColumns.get());
        }
        if (alias.isPresent()) {
            return isRepeatedKey(alias.get()) ? keptAlias((Expression.Column) written) : translateAlias(alias.get());
        }
        if (written instanceof Expression.Column) {
            return rows.translate(canonical(block.resolve(written)));
        }
        if (grouped
                && written instanceof Expression.Other window
                && window.syntax().kind().equals("WINDOW")) {
            return window.mapChildren(child -> translateResult((Expression) child, inHaving));
        }
        return rows.withTranslatedChildren(written, child -> translateResult(child, inHaving));
    }

    private Expression translateAlias(int item) {
        Expression translated = translateResult(block.aliased(item, aliasDepth++), false);
        aliasDepth--;
        return translated;
    }

    /** The canonical form of an expression; empty unless every name in it is a column. */
    private Optional<Expression> overColumns(Expression written) {
        NameScope scope = block.from().scope();
        return written.columns().stream().allMatch(column -> scope.find(column).isPresent())
                ? Optional.of(canonical(scope.resolve(written)))
                : Optional.empty();
    }
}
