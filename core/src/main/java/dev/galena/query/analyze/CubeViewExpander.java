package dev.galena.query.analyze;

import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.LocatedText;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.CompatibilityRewriter;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Expands cubes that a query names as tables. Such a name is a view of the cube's joined rows, on which
 * {@code measure(name)} stands for a measure's aggregate.
 */
final class CubeViewExpander {
    private final Snapshot snapshot;
    private final Dialect dialect;

    CubeViewExpander(Snapshot snapshot) {
        this.snapshot = snapshot;
        dialect = snapshot.dialect();
    }

    Relation expand(Relation.Table table) {
        return cubeOf(table).map(cube -> view(cube, table, List.of())).orElse(table);
    }

    /** Replaces the block's calls of {@code measure}. The views that they use gain hidden columns for their inputs. */
    Query.Select expandMeasures(Query.Select block) {
        Map<Relation.Table, List<Expression>> hidden = new LinkedHashMap<>();
        Query.Select expanded = block.mapChildren(child -> child instanceof Expression expression
                ? expression.replace(part ->
                        part instanceof Expression.Call call && call.name().equals("measure")
                                ? Optional.of(measure(call, block.from(), hidden))
                                : Optional.empty())
                : child);
        return hidden.isEmpty() ? block : expanded.withFrom(withHidden(block.from(), hidden), expanded.where());
    }

    private Expression measure(Expression.Call call, Relation from, Map<Relation.Table, List<Expression>> hidden) {
        Expression argument = call.arguments().size() == 1 ? call.arguments().get(0) : Expression.Literal.NULL;
        Expression.Column name = argument instanceof Expression.Column column
                ? column
                : new Expression.Column(argument instanceof Expression.Literal literal ? literal.text() : "");
        List<Relation.Table> views = viewsIn(from)
                .filter(view -> name.qualifier().isEmpty() || Sql.sameName(view.visibleName(), name.qualifier()))
                .toList();
        if (views.size() != 1) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    "measure(" + name.name()
                            + ") needs exactly one cube in the FROM clause of its own SELECT. With several, write measure(alias.name).");
        }
        Relation.Table view = views.get(0);
        Cube cube = cubeOf(view).orElseThrow();
        CubeDefinition.MeasureEntry entry = cube.definition().measures().stream()
                .filter(measure -> Sql.sameName(measure.name(), name.name()))
                .findFirst()
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.UNKNOWN_COLUMN,
                        cube.name() + " has no measure \"" + name.name() + "\"."
                                + NameSuggestions.didYouMean(
                                        name.name(),
                                        cube.measures().stream()
                                                .map(Cube.NamedMeasure::name)
                                                .toList())));
        List<Expression> inputs = hidden.computeIfAbsent(view, key -> new ArrayList<>());
        Function<Expression, Expression> throughView = input -> {
            if (!inputs.contains(input)) {
                inputs.add(input);
            }
            return new Expression.Column(view.visibleName(), hiddenName(inputs.indexOf(input)));
        };
        Expression.Call aggregate = (Expression.Call) parse(entry.sql()).replaceColumns(throughView::apply);
        if (entry.overTime().isEmpty()) {
            return aggregate.filteredBy(call.conditions());
        }
        Expression period = cube.time()
                .period()
                .replaceColumns(column -> new Expression.Column(cube.star().factAlias(), column.name()));
        return SemiAdditiveCall.call(entry.overTime().get(), aggregate, throughView.apply(period))
                .withFilter(call.filter());
    }

    private Stream<Relation.Table> viewsIn(Relation from) {
        if (from instanceof Relation.Table table) {
            return cubeOf(table).stream().map(cube -> table);
        }
        return from.children().stream()
                .flatMap(child -> child instanceof Relation inner ? viewsIn(inner) : Stream.empty());
    }

    private Relation withHidden(Relation from, Map<Relation.Table, List<Expression>> hidden) {
        if (from instanceof Relation.Table table && hidden.containsKey(table)) {
            return view(cubeOf(table).orElseThrow(), table, hidden.get(table));
        }
        return from.mapChildren(child -> child instanceof Relation inner ? withHidden(inner, hidden) : child);
    }

    private Relation view(Cube cube, Relation.Table reference, List<Expression> hidden) {
        CubeDefinition definition = cube.definition();
        Map<String, Expression> columns = new LinkedHashMap<>();
        for (LocatedText text : Stream.concat(definition.dimensions().stream(), definition.derived().stream())
                .toList()) {
            Expression dimension = parse(text);
            columns.putIfAbsent(Sql.fold(ResultColumnNames.of(dimension, dialect)), dimension);
        }
        Expression time = parse(definition.time().column());
        String timeName = cube.time().column().name();
        columns.putIfAbsent(
                Sql.fold(timeName), time instanceof Expression.Named ? time : new Expression.Named(time, timeName));
        for (String name : cube.star().factSchema().names()) {
            columns.putIfAbsent(
                    Sql.fold(name), new Expression.Column(cube.star().factAlias(), name));
        }
        List<Expression> items = new ArrayList<>(columns.values());
        IntStream.range(0, hidden.size()).forEach(i -> items.add(new Expression.Named(hidden.get(i), hiddenName(i))));
        Query.Select joined = (Query.Select) new QueryValidator(snapshot.model(), dialect)
                .validate(dialect.parse("SELECT 1 FROM " + definition.from().value()));
        return new Relation.Derived(joined.withItems(items), reference.visibleName(), reference.columnAliases());
    }

    private Expression parse(LocatedText text) {
        return CompatibilityRewriter.translate(dialect.parseExpression(text.value()), dialect);
    }

    private Optional<Cube> cubeOf(Relation.Table table) {
        return table.path().size() == 1
                ? Optional.empty()
                : snapshot.model()
                        .cube(table.name())
                        .map(definition -> snapshot.layout(definition).cube());
    }

    private static String hiddenName(int index) {
        return "galena input " + index;
    }
}
