package dev.galena.model;

import dev.galena.sql.Dialect;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Binds a cube's {@code from}, and then expressions that use its aliases. */
final class StarSchemaBinder {
    /** Stands for a join's id while that id is being computed from its conditions. */
    private static final String SELF = "this";

    private final Dialect dialect;
    private final FlatFromClause flatFrom;
    private final Map<String, String> ids = new HashMap<>();
    private StarSchema star;

    StarSchemaBinder(Model model, LocatedText from, Dialect dialect, Function<String, TableSchema> schemas) {
        this.dialect = dialect;
        Query query = dialect.parse("SELECT 1 FROM " + from.value());
        if (!(query instanceof Query.Select select)
                || !select.equals(Query.Select.of(select.items(), select.from()))
                || select.from()
                        .contains(node -> node instanceof Query
                                || (node instanceof Relation.Join join && join.kind() == Relation.Join.Kind.RIGHT))) {
            throw new UnsupportedSqlException(
                    "`from` takes the fact table, then JOIN or LEFT JOIN clauses, and nothing else.");
        }
        flatFrom = FromClauseFlattener.flatten(select.from(), dialect, new ModelTables(model, schemas));
        FlatFromClause.TableRef fact = flatFrom.tables().get(0);
        ids.put(fact.id(), StarSchema.FACT);
        star = new StarSchema(fact.table(), fact.alias(), fact.schema(), List.of());
        flatFrom.tables().stream().skip(1).forEach(this::addJoin);
    }

    StarSchema star() {
        return star;
    }

    /** An expression that uses the aliases of {@code from}, in canonical form. */
    Expression canonical(Expression written) {
        return star.canonical(flatFrom.scope().resolve(written), ids, dialect);
    }

    private void addJoin(FlatFromClause.TableRef tableRef) {
        ids.put(tableRef.id(), SELF);
        List<Expression> conditions = tableRef.outerConditions().orElseGet(() -> innerConditions(tableRef)).stream()
                .map(condition -> star.canonical(condition, ids, dialect))
                .distinct()
                .sorted(Comparator.comparing(ExpressionNormalizer::text))
                .toList();
        String id = "j"
                + Digests.name(Sql.fold(tableRef.table()), ExpressionNormalizer.text(Expression.and(conditions)))
                        .substring(0, 8);
        if (ids.containsValue(id)) {
            throw new UnsupportedSqlException(
                    tableRef.table() + " is joined twice on the same condition. Remove one of the joins.");
        }
        ids.put(tableRef.id(), id);
        List<Join.Key> keys = new ArrayList<>();
        List<Expression> residuals = new ArrayList<>();
        for (Expression condition : conditions) {
            dialect.firstImpurePart(condition).ifPresent(part -> {
                throw new UnsupportedSqlException(
                        "The join to " + tableRef.table() + " uses something that does not depend on the rows alone.");
            });
            Expression bound = star.canonical(condition, Map.of(SELF, id), dialect);
            asKey(bound, id).ifPresentOrElse(keys::add, () -> residuals.add(bound));
        }
        if (keys.isEmpty()) {
            throw new UnsupportedSqlException("The join to " + tableRef.table() + " needs a key: ON " + star.factAlias()
                    + ".key = " + tableRef.alias() + ".key.");
        }
        List<Join> joins = new ArrayList<>(star.joins());
        Join join = new Join(
                id, tableRef.table(), tableRef.alias(), tableRef.schema(), !tableRef.isOuter(), keys, residuals);
        joins.add(join);
        star = new StarSchema(star.factTable(), star.factAlias(), star.factSchema(), List.copyOf(joins));
        dialect.typeOf(Expression.and(join.conditions()), star::typeOf);
    }

    /** The conditions of an inner join: the filters that read this table and no later one. */
    private List<Expression> innerConditions(FlatFromClause.TableRef tableRef) {
        List<Expression> conditions = flatFrom.filters().stream()
                .filter(filter -> filter.columns().stream().allMatch(column -> ids.containsKey(column.qualifier())))
                .toList();
        for (Expression condition : conditions) {
            if (condition.columns().stream()
                    .map(column -> flatFrom.table(column.qualifier()))
                    .allMatch(other ->
                            other.isOuter() || other.equals(flatFrom.tables().get(0)))) {
                throw new UnsupportedSqlException(
                        "A condition of an inner join does not mention the joined table. Filter in the query instead.");
            }
        }
        return conditions.stream()
                .filter(filter -> filter.columns().stream()
                        .anyMatch(column -> column.qualifier().equals(tableRef.id())))
                .toList();
    }

    private static Optional<Join.Key> asKey(Expression condition, String id) {
        if (!(condition instanceof Expression.Operation equality) || equality.operator() != Operator.EQUAL) {
            return Optional.empty();
        }
        return Stream.of(
                        new Join.Key(equality.operand(0), equality.operand(1)),
                        new Join.Key(equality.operand(1), equality.operand(0)))
                .filter(key -> key.right().qualifiers().equals(Set.of(id))
                        && !key.left().qualifiers().isEmpty()
                        && !key.left().qualifiers().contains(id))
                .findFirst();
    }

    private record ModelTables(Model model, Function<String, TableSchema> schemas)
            implements FromClauseFlattener.TableResolver {
        @Override
        public Optional<Query.Cte> cte(Relation.Table reference) {
            return Optional.empty();
        }

        @Override
        public TableSchema schema(Relation.Table reference) {
            String name = String.join(".", reference.path());
            if (model.table(name).isEmpty()) {
                throw new UnsupportedSqlException("There is no table \"" + name + "\" under `tables`."
                        + NameSuggestions.didYouMean(
                                name,
                                model.tables().stream()
                                        .map(TableDefinition::name)
                                        .toList()));
            }
            return schemas.apply(name);
        }
    }
}
