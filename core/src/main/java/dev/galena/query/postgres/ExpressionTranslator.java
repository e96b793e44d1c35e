package dev.galena.query.postgres;

import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Node;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Walks the expressions of one SELECT, and gives each part its PostgreSQL type and meaning. */
final class ExpressionTranslator {
    private final Rules rules;
    private final ExpressionBuilder builder;
    private final Scope scope;
    private final Queries queries;
    private final List<Typed> templateArguments;

    /** What an expression needs from the query around it. */
    interface Queries {
        TranslatedQuery translate(Query subquery, Scope outer);

        /** The type of a call of {@code measure}. */
        SqlType typeOf(Expression measure);
    }

    ExpressionTranslator(Rules rules, Scope scope, Queries queries, List<Typed> templateArguments) {
        this.rules = rules;
        this.scope = scope;
        this.queries = queries;
        this.templateArguments = templateArguments;
        builder = rules.builder();
    }

    /** A count of rows in LIMIT or OFFSET. DuckDB would round a half to the even number. */
    Expression rowCount(Node written) {
        Typed count = translate((Expression) written);
        return (count.isInexact() ? rules.casts().cast(count, PostgresType.INT8) : count).expression();
    }

    /** A translator of templates, whose parameters stand for these values. */
    ExpressionTranslator withArguments(List<Typed> arguments) {
        return new ExpressionTranslator(rules, scope, queries, arguments);
    }

    Typed translate(Expression expression) {
        if (expression instanceof Expression.Column column) {
            return column(column);
        }
        if (expression instanceof Expression.Literal literal) {
            return rules.literals().translate(literal);
        }
        if (expression instanceof Expression.Parameter parameter) {
            return templateArguments.isEmpty()
                    ? Typed.of(parameter, SqlType.VARCHAR).as(PostgresType.UNKNOWN)
                    : templateArguments.get(Integer.parseInt(parameter.identifier()) - 1);
        }
        if (expression instanceof Expression.Named named) {
            Typed value = translate(named.expression());
            return value.with(new Expression.Named(value.expression(), named.alias()));
        }
        if (expression instanceof Expression.Call call) {
            return call(call);
        }
        if (expression instanceof Expression.Cast cast) {
            Typed operand = translate(cast.operand());
            return cast.tryCast()
                    ? builder.buildAsDuckDb(
                            parts -> new Expression.Cast(parts.get(0), cast.type(), cast.modifiers(), true),
                            List.of(operand))
                    : rules.casts().translate(operand, cast.type(), cast.modifiers());
        }
        if (expression instanceof Expression.Case choice) {
            List<Expression> conditions =
                    all(choice.conditions()).stream().map(Typed::expression).toList();
            return rules.common()
                    .choice(
                            all(Stream.concat(choice.results().stream(), Stream.of(choice.otherwise()))
                                    .toList()),
                            parts -> new Expression.Case(
                                    conditions, parts.subList(0, conditions.size()), parts.get(conditions.size())));
        }
        if (expression instanceof Expression.Operation operation) {
            return operation(operation);
        }
        return expression instanceof Expression.Other other ? other(other.syntax()) : untouched(expression);
    }

    private List<Typed> all(List<? extends Node> expressions) {
        return expressions.stream().map(node -> translate((Expression) node)).toList();
    }

    /** Syntax of DuckDB's own, which keeps its meaning. It is also kept where DuckDB is asked for a type. */
    private Typed untouched(Expression expression) {
        return builder.buildAsDuckDb(parts -> expression, List.of());
    }

    private Typed asDuckDb(Expression node) {
        return builder.buildAsDuckDb(
                parts -> {
                    Iterator<Expression> next = parts.iterator();
                    return node.mapChildren(child -> next.next());
                },
                all(node.children()));
    }

    private Typed column(Expression.Column column) {
        List<String> path = column.path();
        Optional<Typed> found = scope.resolve(column);
        if (found.isPresent()) {
            return found.get();
        }
        if (path.size() > 1 && !scope.hasTable(column.qualifier())) {
            Typed struct = column(new Expression.Column(path.subList(0, path.size() - 1)));
            return builder.buildAsDuckDb(
                            parts -> Expression.Call.of(
                                    "struct_extract", parts.get(0), Expression.Literal.of(column.name())),
                            List.of(struct))
                    .with(column);
        }
        if (path.size() == 1 && scope.hasTable(column.name())) {
            return untouched(column).as(PostgresType.RECORD);
        }
        throw new GalenaException(
                ErrorCode.UNKNOWN_COLUMN,
                "There is no column \"" + String.join(".", path) + "\"."
                        + NameSuggestions.didYouMean(
                                column.name(),
                                scope.columns().of(column.qualifier()).stream()
                                        .map(Scope.Column::name)
                                        .toList()));
    }

    private Typed call(Expression.Call call) {
        Optional<Expression> filter =
                call.filter().map(condition -> translate(condition).expression());
        if (call.name().equals("measure")) {
            return Typed.of(call.withFilter(filter), queries.typeOf(call.withFilter(Optional.empty())));
        }
        Optional<Typed> rewritten = new CallForms(rules, this).translate(call);
        if (rewritten.isPresent()) {
            return rewritten.get();
        }
        if (call.name().equals("list_value")) {
            return rules.common().array(all(call.arguments()));
        }
        if (call.name().equals("row")) {
            return asDuckDb(call).as(PostgresType.RECORD);
        }
        // The first argument of these is a unit, and not a column.
        int skipped =
                call.name().matches("timestamp(add|diff)") && !call.arguments().isEmpty() ? 1 : 0;
        return rules.functions()
                .translate(new Invocation(
                        call.name(),
                        call.arguments().stream()
                                .skip(skipped)
                                .map(this::translate)
                                .toList(),
                        List.of(),
                        builder.dialect().kindOf(call.name()) == Dialect.FunctionKind.AGGREGATE,
                        (name, parts) -> new Expression.Call(
                                name,
                                Stream.concat(call.arguments().stream().limit(skipped), parts.stream())
                                        .toList(),
                                call.distinct(),
                                filter,
                                call.infix())));
    }

    private Typed operation(Expression.Operation operation) {
        Operator operator = operation.operator();
        List<Expression> operands = operation.operands();
        ComparisonTranslator comparisons = rules.comparisons();
        if (!operands.isEmpty()
                && isRow(operands.get(0))
                && (operator.isComparison() || operator == Operator.IN)
                && operands.stream().allMatch(ExpressionTranslator::isRow)) {
            List<Typed> left = all(operands.get(0).children());
            return ComparisonTranslator.combine(
                    Operator.OR,
                    operands.stream()
                            .skip(1)
                            .map(row -> comparisons.compareRows(
                                    operator == Operator.IN ? Operator.EQUAL : operator, left, all(row.children())))
                            .toList());
        }
        if (operator.isComparison() || operator == Operator.IN) {
            return comparisons.compare(operator, all(operands));
        }
        return switch (operator) {
            case BETWEEN -> comparisons.between(all(operands));
            case COALESCE -> rules.common().choice(all(operands), parts -> new Expression.Operation(operator, parts));
            case ARRAY -> rules.arrays().construct(all(operands));
            case ARRAY_ELEMENT -> rules.arrays().element(translate(operands.get(0)), translate(operands.get(1)));
            case IS_NULL, IS_NOT_NULL ->
                comparisons.testForNull(
                        operator, all(isRow(operands.get(0)) ? operands.get(0).children() : operands));
            case AND, OR, NOT -> ComparisonTranslator.condition(operation.mapChildren(this::child));
            case GROUPING ->
                Typed.of(operation.mapChildren(this::child), SqlType.BIGINT).as(PostgresType.INT4);
            default -> asDuckDb(operation);
        };
    }

    private Node child(Node node) {
        return translate((Expression) node).expression();
    }

    private static boolean isRow(Node node) {
        return node instanceof Expression.Call call && call.name().equals("row");
    }

    private Typed other(OpaqueSyntax syntax) {
        Expression.Other node = new Expression.Other(syntax);
        return switch (syntax.kind()) {
            case "FUNCTION", "WINDOW" -> opaqueCall(OpaqueEdits.withNullOrder(syntax));
            case "SUBQUERY" -> subquery(syntax);
            case "CAST" ->
                rules.arrays().cast(syntax, translate((Expression)
                        syntax.child("child").orElseThrow()));
            case "COLLATE" -> {
                if (!syntax.property("collation").matches("C|POSIX|default|ucs_basic")) {
                    throw Refusal.of("the collation " + syntax.property("collation"), "Sort by lower(…) instead.");
                }
                yield translate((Expression) syntax.children().get(0));
            }
            case "POSITIONAL_REFERENCE" ->
                scope.columns().visible().stream()
                        .skip(Math.max(syntax.json().path("index").asLong() - 1, 0))
                        .findFirst()
                        .map(column -> column.value().with(node))
                        .orElseGet(() -> untouched(node));
            case "OPERATOR" -> {
                if (syntax.children().stream()
                        .skip(1)
                        .anyMatch(bound -> !(bound instanceof Expression.Literal literal
                                && builder.constants().valueOf(literal).matches("\\d+")))) {
                    throw Refusal.of("a slice without two constant bounds", "Use list_slice.");
                }
                yield asDuckDb(node);
            }
            default -> untouched(node);
        };
    }

    /** A window, or an aggregate with ORDER BY or named arguments. */
    private Typed opaqueCall(OpaqueSyntax syntax) {
        List<Integer> arguments = syntax.childIndexes(syntax.json().path("arguments"));
        List<Integer> orderKeys = syntax.childIndexes(syntax.json().path("order_bys"));
        List<Integer> inputs =
                Stream.concat(arguments.stream(), orderKeys.stream()).toList();
        String name = Sql.fold(syntax.property("function_name"));
        List<String> path = syntax.qualifiedName();
        if (path.size() > 1
                && Overload.exists(name)
                && !path.get(path.size() - 2).matches("(?i)pg_catalog|main|system")) {
            throw Refusal.of(String.join(".", path) + "(…)", "Write all of its arguments in the parentheses.");
        }
        if (name.equals("make_interval")) {
            return new CallForms(rules, this)
                    .makeInterval(
                            syntax.json()
                                    .path("arguments")
                                    .valueStream()
                                    .map(argument -> argument.path("name").asText(""))
                                    .toList(),
                            arguments.stream()
                                    .map(index -> (Expression) syntax.children().get(index))
                                    .toList());
        }
        List<Typed> children = all(syntax.children());
        if (syntax.json().path("orders").size() == 1
                && !rules.zone().isModelZone()
                && (syntax.property("start") + syntax.property("end")).matches(".*ING_RANGE.*")
                && children.get(syntax.childIndexes(syntax.json().path("orders"))
                                .get(0))
                        .is(PostgresType.TIMESTAMPTZ)) {
            throw Refusal.of(
                    "a RANGE of instants in the session's time zone", "Order by the column cast to timestamp.");
        }
        OpaqueSyntax translated = new OpaqueSyntax(
                syntax.kind(),
                syntax.json(),
                children.stream().<Node>map(Typed::expression).toList());
        return rules.functions()
                .translate(new Invocation(
                        name,
                        arguments.stream().map(children::get).toList(),
                        orderKeys.stream().map(children::get).toList(),
                        syntax.kind().equals("WINDOW")
                                || !orderKeys.isEmpty()
                                || builder.dialect().kindOf(name) == Dialect.FunctionKind.AGGREGATE,
                        (newName, parts) -> new Expression.Other(OpaqueEdits.withChildren(
                                OpaqueEdits.withFunctionName(translated, newName), inputs, parts))));
    }

    private Typed subquery(OpaqueSyntax syntax) {
        Query written = (Query) syntax.children().get(0);
        Optional<Expression> match = CallForms.firstMatch(written);
        if (match.isPresent() && syntax.property("subquery_type").equals("SCALAR")) {
            return translate(match.get());
        }
        if (!syntax.property("subquery_type").equals("ANY")) {
            TranslatedQuery query = queries.translate(written, scope);
            Expression translated =
                    new Expression.Other(OpaqueEdits.withChildren(syntax, List.of(0), List.of(query.query())));
            return syntax.property("subquery_type").equals("SCALAR")
                    ? query.columns().get(0).value().resolved().with(translated)
                    : ComparisonTranslator.condition(translated);
        }
        Expression left = (Expression) syntax.children().get(1);
        if (written instanceof Query.Select select
                && select.items().get(0).withoutAlias() instanceof Expression.Call unnest
                && unnest.arguments().size() == 1
                && unnest.arguments().get(0) instanceof Expression.Call marker
                && marker.name().equals(TokenRewriter.ANY_ARRAY)
                && marker.arguments().size() == 1) {
            return rules.arrays()
                    .anyOf(syntax, translate(left), translate(marker.arguments().get(0)));
        }
        return rules.comparisons()
                .withSubquery(
                        syntax,
                        isRow(left) ? all(left.children()) : List.of(translate(left)),
                        queries.translate(written, scope));
    }
}
