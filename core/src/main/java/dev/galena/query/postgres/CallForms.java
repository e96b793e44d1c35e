package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The calls that are rewritten into others before an overload is chosen. Most are left by {@link TokenRewriter}. */
final class CallForms {
    private static final List<String> INTERVAL_FIELDS =
            List.of("years", "months", "weeks", "days", "hours", "mins", "secs");

    private final Rules rules;
    private final ExpressionTranslator expressions;

    CallForms(Rules rules, ExpressionTranslator expressions) {
        this.rules = rules;
        this.expressions = expressions;
    }

    /** Absent for an ordinary call. */
    Optional<Typed> translate(Expression.Call call) {
        String name = call.name();
        List<Expression> arguments = call.arguments();
        if (name.equals(TokenRewriter.MATCHES)) {
            throw Refusal.of("the function regexp_matches", "Use regexp_match, or the operator ~.");
        }
        if (name.equals("make_interval")) {
            return Optional.of(makeInterval(Collections.nCopies(arguments.size(), ""), arguments));
        }
        if (arguments.size() == 1 && name.equals(TokenRewriter.DATE)) {
            return Optional.of(rules.casts().cast(expressions.translate(arguments.get(0)), PostgresType.DATE));
        }
        if (call.distinct()
                && arguments.size() == (name.equals("string_agg") ? 2 : name.equals("array_agg") ? 1 : -1)) {
            return Optional.of(sorted(call));
        }
        if (arguments.size() != 2) {
            return Optional.empty();
        }
        if (arguments.get(1) instanceof Expression.Call patterns
                && patterns.arguments().size() == 1
                && List.of(TokenRewriter.ANY_PATTERN, TokenRewriter.ALL_PATTERNS)
                        .contains(patterns.name())) {
            return Optional.of(likeEach(call, patterns));
        }
        return switch (name) {
            case TokenRewriter.JSON_FIELD ->
                Optional.of(apply("->", json(arguments.get(0)), expressions.translate(arguments.get(1))));
            case "->>" -> Optional.of(apply(name, json(arguments.get(0)), expressions.translate(arguments.get(1))));
            case TokenRewriter.JSON_PATH -> Optional.of(jsonPath(call, "->"));
            case TokenRewriter.JSON_PATH_TEXT -> Optional.of(jsonPath(call, "->>"));
            default -> Optional.empty();
        };
    }

    /** What {@code (SELECT (regexp_matches(…))[n])} means as a value. Tableau extracts text that way. */
    static Optional<Expression> firstMatch(Query query) {
        if (query instanceof Query.Select select
                && select.equals(Query.Select.of(select.items().subList(0, 1), new Relation.None()))
                && select.items().get(0).withoutAlias() instanceof Expression.Operation element
                && element.operator() == Operator.ARRAY_ELEMENT
                && element.operand(0) instanceof Expression.Call matches
                && matches.name().equals(TokenRewriter.MATCHES)) {
            return Optional.of(new Expression.Operation(
                    Operator.ARRAY_ELEMENT,
                    Expression.Call.of("regexp_match", matches.arguments().toArray(Expression[]::new)),
                    element.operand(1)));
        }
        return Optional.empty();
    }

    /** @param names those of the arguments; empty for one that is given by position */
    Typed makeInterval(List<String> names, List<Expression> arguments) {
        List<Typed> fields = new ArrayList<>(Collections.nCopies(INTERVAL_FIELDS.size(), Typed.integer(0)));
        for (int i = 0; i < arguments.size(); i++) {
            int field = names.get(i).isEmpty() ? i : INTERVAL_FIELDS.indexOf(names.get(i));
            if (field < 0 || field >= fields.size()) {
                throw Refusal.of("this call of make_interval", "It takes " + String.join(", ", INTERVAL_FIELDS) + ".");
            }
            fields.set(field, expressions.translate(arguments.get(i)));
        }
        return apply("make_interval", fields.toArray(Typed[]::new));
    }

    /** PostgreSQL finds distinct values by sorting, and statements rely on that order. */
    private Typed sorted(Expression.Call call) {
        List<Expression> parts = new ArrayList<>(call.arguments());
        String sql = call.name() + (parts.size() == 1 ? "(DISTINCT $1 ORDER BY $1)" : "(DISTINCT $1, $2 ORDER BY $1)");
        call.filter().ifPresent(parts::add);
        rules.builder().repeat(Typed.of(call, SqlType.VARCHAR), 1);
        return expressions.translate(rules.builder()
                .dialect()
                .template(
                        call.filter().isEmpty() ? sql : sql + " FILTER (WHERE $" + parts.size() + ")",
                        parts.toArray(Expression[]::new)));
    }

    private Typed likeEach(Expression.Call like, Expression.Call marker) {
        boolean all = marker.name().equals(TokenRewriter.ALL_PATTERNS);
        Typed text = expressions.translate(like.arguments().get(0));
        Typed array = expressions.translate(marker.arguments().get(0));
        if (array.hasNoValue()) {
            return rules.builder()
                    .build(PostgresType.BOOL, "list_contains(CAST($2 AS VARCHAR[]), CAST($1 AS VARCHAR))", text, array);
        }
        List<Typed> patterns = elements(array, "LIKE");
        rules.builder().repeat(text, patterns.size());
        return patterns.isEmpty()
                ? ComparisonTranslator.condition(all ? Expression.Literal.TRUE : Expression.Literal.FALSE)
                : ComparisonTranslator.combine(
                        all ? Operator.AND : Operator.OR,
                        patterns.stream()
                                .map(pattern -> apply(like.name(), text, pattern))
                                .toList());
    }

    private Typed jsonPath(Expression.Call call, String lastOperator) {
        Typed value = json(call.arguments().get(0));
        List<Typed> keys = elements(expressions.translate(call.arguments().get(1)), "a path of JSON");
        // A number in a path is a key or an index, depending on the value.
        if (keys.isEmpty()
                || keys.size() > 32
                || keys.stream()
                        .flatMap(key -> rules.builder().constants().text(key).stream())
                        .anyMatch(key -> key.matches("-?\\d+"))) {
            throw Refusal.of("this path of JSON", "Give 1 to 32 keys, and use -> for a number.");
        }
        for (int i = 0; i < keys.size(); i++) {
            value = apply(i < keys.size() - 1 ? "->" : lastOperator, value, keys.get(i));
        }
        return value;
    }

    /** Clients see a struct or a map as JSON. */
    private Typed json(Expression written) {
        Typed value = expressions.translate(written);
        return value.is(PostgresType.OTHER) ? rules.casts().cast(value, PostgresType.JSON) : value;
    }

    private List<Typed> elements(Typed array, String place) {
        return rules.arrays()
                .knownElements(array)
                .orElseThrow(() -> Refusal.of("this array in " + place, "List its elements, as in ARRAY['a', 'b']."));
    }

    private Typed apply(String function, Typed... arguments) {
        return rules.functions()
                .translate(new Invocation(
                        function,
                        List.of(arguments),
                        List.of(),
                        false,
                        (name, parts) ->
                                new Expression.Call(name, parts, false, Optional.empty(), name.matches("\\W+"))));
    }
}
