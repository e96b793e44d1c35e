package dev.galena.query.memory;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.measure.SketchMeasure;
import dev.galena.measure.StoredColumn;
import dev.galena.query.plan.RewrittenStatement;
import dev.galena.query.rewrite.RequiredColumns;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A statement that is simple enough for {@link JavaFinisher}.
 *
 * @param block its only block, grouped by the statement's own keys
 */
record SimpleSelect(
        InMemoryBlock block,
        List<JavaFinisher.Output> outputs,
        List<JavaFinisher.Order> orders,
        long offset,
        long limit) {

    /** @param rest the statement without the conditions that {@code aggregated} applies */
    static Optional<SimpleSelect> of(
            Query rest, RewrittenStatement statement, InMemoryBlock aggregated, Dialect dialect) {
        if (!((rest instanceof Query.With with ? with.body() : rest) instanceof Query.Select block)
                || !(block.from() instanceof Relation.Verbatim)
                || block.where().isPresent()
                || block.having().isPresent()
                || block.qualify().isPresent()
                || block.grouping().sets().size() > 1) {
            return Optional.empty();
        }
        Query.Grouping grouping = block.grouping();
        RequiredColumns requiredColumns = aggregated.planner().requiredColumns();
        List<Expression> items = block.items().stream()
                .map(item -> item instanceof Expression.Named named ? named.expression() : item)
                .toList();
        List<Expression> keys = (grouping.all()
                        ? items.stream().filter(item -> !item.columns().isEmpty() && isKey(item, dialect))
                        : grouping.keys().stream()
                                .map(key -> ordinal(key).map(items::get).orElse(key)))
                .distinct()
                .toList();
        List<StoredColumn> keyColumns = aggregated.keys().stream()
                .map(InMemoryBlock.ColumnExpression::column)
                .toList();
        List<InMemoryBlock.ColumnExpression> ranked = new ArrayList<>();
        for (Expression key : keys) {
            InMemoryBlock.ColumnExpression.of(key, keyColumns, dialect)
                    .filter(found -> ColumnDictionary.hasCanonicalText(
                            items.contains(key)
                                    ? statement
                                            .columns()
                                            .get(items.indexOf(key))
                                            .type()
                                    : key instanceof Expression.Column
                                            ? found.column().type()
                                            : SqlType.BLOB))
                    .ifPresent(ranked::add);
        }
        if (ranked.size() < keys.size()) {
            return Optional.empty();
        }
        List<StoredColumn> states = aggregated.states();
        InMemoryBlock grouped = new InMemoryBlock(
                aggregated.planner(), aggregated.timeConditions(), aggregated.conditions(), ranked, states);
        List<JavaFinisher.Output> outputs = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            SqlType type = statement.columns().get(i).type();
            (keys.contains(items.get(i))
                            ? Optional.of(new JavaFinisher.Output(
                                    JavaFinisher.Kind.KEY, List.of(keys.indexOf(items.get(i))), type))
                            : Optional.ofNullable(
                                            requiredColumns.plainAggregates().get(items.get(i)))
                                    .flatMap(plain -> aggregate(plain, states, type)))
                    .ifPresent(outputs::add);
        }
        Optional<SimpleSelect> simple = Optional.of(new SimpleSelect(grouped, outputs, List.of(), 0, Long.MAX_VALUE))
                .filter(found -> outputs.size() == items.size());
        for (OpaqueSyntax modifier : block.modifiers()) {
            simple = simple.flatMap(found -> switch (modifier.kind()) {
                case "ORDER_MODIFIER" -> found.withOrderBy(modifier, items);
                case "LIMIT_MODIFIER" -> found.withLimit(modifier);
                default -> Optional.empty();
            });
        }
        return simple;
    }

    /** Whether a translated select item contains no aggregate. Aggregates over states appear in it as verbatim SQL. */
    private static boolean isKey(Expression item, Dialect dialect) {
        return dialect.firstImpurePart(item).isEmpty() && !item.contains(Expression.Verbatim.class::isInstance);
    }

    ResultFinisher finisher() {
        return new JavaFinisher(outputs, orders, offset, limit);
    }

    private static Optional<JavaFinisher.Output> aggregate(
            RequiredColumns.PlainAggregate plain, List<StoredColumn> states, SqlType type) {
        List<Integer> inputs = plain.measures().stream()
                .map(measure -> states.indexOf(measure.columns().get(0)))
                .toList();
        Optional<JavaFinisher.Kind> kind = switch (plain.function()) {
            case "count", "approx_count_distinct" ->
                Optional.of(
                        plain.measures().get(0) instanceof SketchMeasure
                                ? JavaFinisher.Kind.DISTINCT_COUNT
                                : JavaFinisher.Kind.COUNT);
            case "sum", "min", "max" -> Optional.of(JavaFinisher.Kind.TOTAL);
            case "avg" -> Optional.of(JavaFinisher.Kind.AVERAGE);
            default -> Optional.empty();
        };
        return kind.filter(found -> !inputs.contains(-1)
                        && (found != JavaFinisher.Kind.TOTAL
                                || type.isFloating()
                                        == states.get(inputs.get(0)).type().isFloating())
                        && JavaFinisher.NUMBER_TYPES.matcher(type.name()).matches())
                .map(found -> new JavaFinisher.Output(found, inputs, type));
    }

    private Optional<SimpleSelect> withOrderBy(OpaqueSyntax modifier, List<Expression> items) {
        List<JavaFinisher.Order> terms = new ArrayList<>();
        for (Node hole : modifier.children()) {
            JsonNode term = modifier.json().path("orders").path(terms.size());
            int output = ordinal((Expression) hole).orElseGet(() -> items.indexOf(hole));
            if (output < 0) {
                return Optional.empty();
            }
            terms.add(new JavaFinisher.Order(
                    output,
                    term.path("type").asText().equals("DESCENDING"),
                    term.path("null_order").asText().equals("NULLS FIRST")));
        }
        return Optional.of(new SimpleSelect(block, outputs, terms, offset, limit));
    }

    private Optional<SimpleSelect> withLimit(OpaqueSyntax modifier) {
        if (modifier.property("limit_type").equals("PERCENTAGE")
                || !modifier.children().stream()
                        .allMatch(hole -> number((Expression) hole).isPresent())) {
            return Optional.empty();
        }
        Function<String, Optional<Long>> bound = name ->
                modifier.child(name).flatMap(hole -> number((Expression) hole)).map(Long::valueOf);
        return Optional.of(new SimpleSelect(
                block,
                outputs,
                orders,
                bound.apply("offset").orElse(0L),
                bound.apply("limit").orElse(Long.MAX_VALUE)));
    }

    private static Optional<Integer> ordinal(Expression term) {
        return number(term).map(place -> place - 1);
    }

    private static Optional<Integer> number(Expression term) {
        return term instanceof Expression.Literal literal
                        && literal.kind().equals("INTEGER")
                        && literal.text().matches("\\d{1,9}")
                ? Optional.of(Integer.valueOf(literal.text()))
                : Optional.empty();
    }
}
