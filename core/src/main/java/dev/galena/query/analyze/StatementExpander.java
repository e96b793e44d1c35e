package dev.galena.query.analyze;

import dev.galena.model.TableSchema;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.CompatibilityRewriter;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Fence;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes a statement explicit: it expands cube views, replaces clock functions by constants, and translates the function
 * names of Kylin and BI tools.
 */
final class StatementExpander {
    private static final Map<String, SqlType> CLOCK = Map.of(
            "current_date",
            SqlType.DATE,
            "today",
            SqlType.DATE,
            "current_timestamp",
            SqlType.TIMESTAMPTZ,
            "now",
            SqlType.TIMESTAMPTZ,
            "get_current_timestamp",
            SqlType.TIMESTAMPTZ,
            "transaction_timestamp",
            SqlType.TIMESTAMPTZ,
            "localtimestamp",
            SqlType.TIMESTAMP,
            "current_localtimestamp",
            SqlType.TIMESTAMP);
    private static final Set<String> CLOCK_KEYWORDS = Set.of("current_date", "current_timestamp", "localtimestamp");

    private final Snapshot snapshot;
    private final Dialect dialect;

    StatementExpander(Snapshot snapshot) {
        this.snapshot = snapshot;

        dialect = snapshot.dialect();
    }

    /** Translates the function names, and replaces the clock. Measures may then evaluate any part of the statement. */
    Query prepare(Query query) {
        return pinClock(translate(query));
    }

    Query translate(Query query) {
        return ResultColumnNames.rewriting(dialect, node -> CompatibilityRewriter.translateOne(node, dialect))
                .query(query);
    }

    /** Expands the measures and the views of a prepared statement, and applies the reader's access rules. */
    Query expand(Query prepared, MeasureExpander measures) {
        return (Query) expandTables(measures.expand(prepared));
    }

    private Node expandTables(Node node) {
        if (Fence.is(node)) {
            // It is part of a view that a measure has expanded, and has the rules already.
            return node;
        }
        if (!(node instanceof Relation.Table table) || table.path().size() == 1) {
            return ResultColumnNames.preserve(node, node.mapChildren(this::expandTables), dialect);
        }
        return CubeView.of(table, snapshot)
                .map(view -> view.relation(table.visibleName(), table.columnAliases(), List.of()))
                .or(() -> snapshot.grants().map(grants -> new RestrictedTables(snapshot, grants).visible(table)))
                .orElse(table);
    }

    /** The schema of the cube's view or the model's table that a relation names, as far as the reader may see it. */
    static Optional<TableSchema> schemaOf(Relation relation, Snapshot snapshot) {
        return CubeView.of(relation, snapshot)
                .map(CubeView::schema)
                .or(() -> AnalyzedStatement.tableOf(relation, snapshot)
                        .map(table -> snapshot.grants()
                                .map(grants -> new RestrictedTables(snapshot, grants).schema(table.name()))
                                .orElseGet(table::schema)));
    }

    private Stream<String> columnNames(Relation relation) {
        return schemaOf(relation, snapshot).stream().flatMap(schema -> schema.names().stream());
    }

    /** Replaces {@code now()} and the like by constants, so that period selection and execution see the same time. */
    private Query pinClock(Query query) {
        if (!query.contains(node -> (node instanceof Expression.Call call && CLOCK.containsKey(call.name()))
                || (node instanceof Expression.Column column && CLOCK_KEYWORDS.contains(Sql.fold(column.name()))))) {
            return query;
        }
        ZonedDateTime now = snapshot.workspace()
                .clock()
                .instant()
                .truncatedTo(ChronoUnit.MICROS)
                .atZone(snapshot.model().zone());
        Set<String> shadowed = Stream.concat(
                        query.collect(Relation.class).stream().flatMap(this::columnNames),
                        query.collect(Node.class).stream().flatMap(StatementExpander::aliases))
                .map(Sql::fold)
                .collect(Collectors.toSet());
        return ResultColumnNames.rewriting(dialect, node -> {
                    SqlType type = null;
                    if (node instanceof Expression.Call call && call.arguments().isEmpty()) {
                        type = CLOCK.get(call.name());
                    } else if (node instanceof Expression.Column column
                            && column.path().size() == 1) {
                        String name = Sql.fold(column.name());
                        type = CLOCK_KEYWORDS.contains(name) && !shadowed.contains(name) ? CLOCK.get(name) : null;
                    }
                    if (type == null) {
                        return node;
                    }
                    Object value = type.equals(SqlType.DATE)
                            ? now.toLocalDate()
                            : type.equals(SqlType.TIMESTAMP) ? now.toLocalDateTime() : now.toInstant();
                    return dialect.cast(Expression.Literal.of(value.toString()), type);
                })
                .query(query);
    }

    /** The names that a node gives to columns. */
    private static Stream<String> aliases(Node node) {
        if (node instanceof Query.With with) {
            return with.tables().stream().flatMap(table -> table.columnAliases().stream());
        }
        if (node instanceof Relation.Table table) {
            return table.columnAliases().stream();
        }
        if (node instanceof Relation.Derived derived) {
            return derived.columnAliases().stream();
        }
        return node instanceof Expression.Named named ? Stream.of(named.alias()) : Stream.empty();
    }
}
