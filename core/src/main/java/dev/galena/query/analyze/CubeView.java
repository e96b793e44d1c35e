package dev.galena.query.analyze;

import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Dimension;
import dev.galena.model.LocatedText;
import dev.galena.model.StarSchema;
import dev.galena.model.TableSchema;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.CompatibilityRewriter;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a cube's name stands for in a query: its joined rows, with its dimensions and the fact table's columns. */
final class CubeView {
    private final Snapshot snapshot;
    private final Dialect dialect;
    private final Cube cube;

    /** By folded name, each column's select item over the cube's FROM clause. */
    private final Map<String, Expression> items = new LinkedHashMap<>();

    private CubeView(Snapshot snapshot, Cube cube) {
        this.snapshot = snapshot;
        this.cube = cube;
        dialect = snapshot.dialect();
        CubeDefinition definition = cube.definition();
        Set<String> hidden = new HashSet<>();
        Stream.concat(definition.dimensions().stream(), definition.derived().stream())
                .forEach(written -> {
                    Expression dimension = parse(written);
                    String name = Sql.fold(ResultColumnNames.of(dimension, dialect));
                    items.putIfAbsent(name, dimension);
                    snapshot.grants()
                            .filter(grants -> grants.hides(definition, written))
                            .ifPresent(grants -> hidden.add(name));
                });
        Expression time = parse(definition.time().column());
        String timeName = cube.time().column().name();
        items.putIfAbsent(
                Sql.fold(timeName), time instanceof Expression.Named ? time : new Expression.Named(time, timeName));
        TableSchema facts = snapshot.grants()
                .map(grants -> new RestrictedTables(snapshot, grants)
                        .schema(cube.star().factTable()))
                .orElse(cube.star().factSchema());
        for (String name : facts.names()) {
            items.putIfAbsent(Sql.fold(name), new Expression.Column(cube.star().factAlias(), name));
        }
        items.keySet().removeAll(hidden);
    }

    /** Absent unless the relation names a cube. */
    static Optional<CubeView> of(Relation relation, Snapshot snapshot) {
        return relation instanceof Relation.Table table && table.path().size() > 1
                ? snapshot.model()
                        .cube(table.name())
                        .map(definition -> new CubeView(
                                snapshot, snapshot.layout(definition).cube()))
                : Optional.empty();
    }

    Cube cube() {
        return cube;
    }

    /** The names of the measures that the reader may ask for. */
    List<String> measures() {
        return snapshot.grants()
                .map(grants -> grants.measures(cube))
                .orElseGet(() -> cube.definition().measures().stream()
                        .map(CubeDefinition.MeasureEntry::name)
                        .toList());
    }

    TableSchema schema() {
        return new TableSchema(items.values().stream()
                .map(item -> ResultColumnNames.of(item, dialect))
                .map(name -> new TableSchema.Column(name, column(name).type(), "", Optional.empty(), false))
                .toList());
    }

    /** A column of the view, in canonical form. */
    Dimension column(String name) {
        StarSchema star = cube.star();
        return Stream.of(List.of(cube.time().column()), cube.dimensions(), cube.derived())
                .flatMap(List::stream)
                .filter(dimension -> Sql.sameName(dimension.name(), name))
                .findFirst()
                .orElseGet(() -> {
                    Expression.Column column = new Expression.Column(StarSchema.FACT, name);
                    return new Dimension(name, star.canonical(column, Map.of(), dialect), star.typeOf(column));
                });
    }

    /** A row's period, over the cube's FROM clause. */
    Expression period() {
        return cube.time()
                .period()
                .replaceColumns(column -> new Expression.Column(cube.star().factAlias(), column.name()));
    }

    /** SQL of the model, as DuckDB takes it. */
    Expression parse(LocatedText text) {
        return CompatibilityRewriter.translate(dialect.parseExpression(text.value()), dialect);
    }

    /** The view as a subquery, with further select items over the cube's FROM clause. */
    Relation relation(String alias, List<String> columnAliases, List<Expression> moreItems) {
        Query.Select joined = (Query.Select) new QueryValidator(snapshot.model(), dialect)
                .validate(dialect.parse(
                        "SELECT 1 FROM " + cube.definition().from().value()));
        Relation from = Node.Mapper.bottomUp(node -> node instanceof Relation.Table table
                                && snapshot.grants().isPresent()
                        ? new RestrictedTables(snapshot, snapshot.grants().get()).withAllColumns(table)
                        : node)
                .relation(joined.from());
        return new Relation.Derived(
                joined.withFrom(from, joined.where())
                        .withItems(Stream.concat(items.values().stream(), moreItems.stream())
                                .toList()),
                alias,
                columnAliases);
    }
}
