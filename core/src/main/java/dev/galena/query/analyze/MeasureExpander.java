package dev.galena.query.analyze;

import dev.galena.model.time.CalendarAge;
import dev.galena.model.time.Grain;
import dev.galena.model.time.PeriodTransform;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the calls of {@code measure} in a statement. Most become aggregates of their own block. A measure over time,
 * or one in a join, reads other rows than its block does, so {@link BlockSplitter} computes it in a block of its own.
 */
final class MeasureExpander {
    /** A split copies the subqueries of WHERE, so nested splits multiply. */
    private static final int MAX_SPLITS = 64;

    private final Snapshot snapshot;
    private final Mode mode;
    private final List<Query.Cte> allCtes;
    private int splits;
    private boolean readsClock;

    /** How far to go. Only the last mode gives a statement its values; the others give it its types. */
    sealed interface Mode {
        /** For a part of a statement, which is checked again as part of the whole. */
        record Fragment() implements Mode {}

        record Types() implements Mode {}

        record Values(Function<Query, List<List<@Nullable Object>>> runner) implements Mode {}
    }

    MeasureExpander(Snapshot snapshot, Query statement, Mode mode) {
        this.snapshot = snapshot;
        this.mode = mode;
        allCtes = statement.allCtes();
    }

    /** Whether some block was split, or would be for its values. */
    boolean splitsBlocks() {
        return splits > 0;
    }

    /** Whether the result depends on the time of day, because a cube has data in the future. */
    boolean readsClock() {
        return readsClock;
    }

    Query expand(Query query) {
        return query.contains(MeasureExpander::isMeasure) ? (Query) visit(query, new CteScope(List.of())) : query;
    }

    static boolean isMeasure(Node node) {
        return node instanceof Expression.Call call && call.name().equals("measure");
    }

    private Node visit(Node node, CteScope scope) {
        if (node instanceof Query.With with) {
            List<Query.Cte> tables = new ArrayList<>();
            CteScope inner = scope;
            for (Query.Cte table : with.tables()) {
                tables.add(table.withQuery((Query) visit(table.query(), inner)));
                inner = inner.with(table);
            }
            return new Query.With(tables, (Query) visit(with.body(), inner));
        }
        // Outer blocks come first, so that they see their subqueries as written.
        Node expanded = node instanceof Query.Select select && callsMeasure(select) ? expand(select, scope) : node;
        return ResultColumnNames.preserve(node, expanded.mapChildren(child -> visit(child, scope)), snapshot.dialect());
    }

    private static boolean callsMeasure(Node node) {
        return isMeasure(node)
                || node.children().stream().anyMatch(child -> child instanceof Expression && callsMeasure(child));
    }

    private Query.Select expand(Query.Select block, CteScope scope) {
        MeasureSourceFinder finder = new MeasureSourceFinder(
                snapshot,
                block.from(),
                allCtes,
                subquery -> mode instanceof Mode.Fragment
                        || subquery.contains(Expression.Parameter.class::isInstance)
                        || scope.isUncorrelated(subquery, snapshot));
        Set<MeasureTerm> terms = new LinkedHashSet<>();
        Query.Select inPlace = block.mapChildren(child -> child instanceof Expression expression
                ? expression.replace(part -> expandCall(part, finder, term -> {
                    terms.add(term);
                    return term.inPlace();
                }))
                : child);
        boolean joined = multipliesRows(block.from());
        if (joined || terms.stream().anyMatch(term -> !term.transforms().isEmpty())) {
            if (++splits > MAX_SPLITS) {
                throw new GalenaException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "More than " + MAX_SPLITS + " SELECTs call measures over time or in joins, which is the limit."
                                + " A subquery in WHERE counts once for each such measure around it. Move it to a CTE.");
            }
            if (mode instanceof Mode.Values values) {
                BlockSplitter splitter = new BlockSplitter(
                        new SplitContext(snapshot, scope, values.runner()), block, finder.sources(), terms, joined);
                Query.Select split = splitter.split((call, rule) -> expandCall(call, finder, rule));
                readsClock |= splitter.readsClock();
                return split;
            }
        }
        List<MeasureSource> used = terms.stream().map(MeasureTerm::source).toList();
        return inPlace.withFrom(MeasureSource.replaceAll(block.from(), used, MeasureSource::relation), inPlace.where());
    }

    /** Whether a FROM clause joins by values. An as-of or positional join finds one row for each. */
    private static boolean multipliesRows(Relation from) {
        if (from instanceof Relation.Other other
                && other.syntax().property("ref_type").matches("ASOF|POSITIONAL")) {
            return from.children().stream().anyMatch(side -> side instanceof Relation inner && multipliesRows(inner));
        }
        return from instanceof Relation.Join || from instanceof Relation.Other;
    }

    private static Optional<Expression> expandCall(
            Expression part, MeasureSourceFinder finder, Function<MeasureTerm, Expression> rule) {
        if (!(part instanceof Expression.Call call) || !isMeasure(call)) {
            return Optional.empty();
        }
        Expression argument = call.arguments().isEmpty()
                ? Expression.Literal.NULL
                : call.arguments().get(0);
        Expression.Column name = argument instanceof Expression.Column column
                ? column
                : new Expression.Column(argument instanceof Expression.Literal literal ? literal.text() : "");
        MeasureSource source = finder.sourceOf(name);
        List<PeriodTransform> transforms = call.arguments().size() > 1
                ? List.of(shift(call, source.view().cube().timeline().grain()))
                : List.of();
        return Optional.of(MeasureTerm.expand(source, name.name(), transforms, call.conditions(), rule));
    }

    /** The second argument of a call such as {@code measure(gmv, shift := '1y')}. */
    private static PeriodTransform shift(Expression.Call call, Grain grain) {
        if (!(call.arguments().size() == 2
                && call.arguments().get(1) instanceof Expression.Named named
                && Sql.sameName(named.alias(), "shift")
                && named.withoutAlias() instanceof Expression.Literal age)) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    "Write measure(name), or measure(name, shift := '1y') for an earlier time.");
        }
        return new PeriodTransform.Shift(CalendarAge.parse(age.text())
                .filter(parsed -> parsed.isMultipleOf(grain))
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.INVALID_QUERY,
                        "A shift is an age from 1h to 1000y in h, d, w, mo or y, and a whole number of the cube's periods. '"
                                + age.text() + "' is not.")));
    }
}
