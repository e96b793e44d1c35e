package dev.galena.query.postgres;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Parses PostgreSQL's SQL with DuckDB's parser, and names the result columns as PostgreSQL does. */
public final class PostgresParser {
    private static final String NAMELESS = "?column?";
    /** The functions that the parser makes of operators. */
    private static final Pattern OPERATOR =
            Pattern.compile("\\W+|regexp_matches|regexp_full_match|(not_)?i?like_escape");

    private static final Map<String, String> WRITTEN_NAMES = Map.of(
            "count_star",
            "count",
            "trim",
            "btrim",
            "quantile_cont",
            "percentile_cont",
            "quantile_disc",
            "percentile_disc",
            TokenRewriter.DATE,
            "date",
            TokenRewriter.MATCHES,
            "regexp_matches",
            TokenRewriter.FULL_MATCH,
            "regexp_full_match");

    private PostgresParser() {}

    /** Each select item that is not a column or a star gets an alias, so no later rewrite changes its name. */
    public static Query parse(String sql, Dialect dialect) {
        return Node.Mapper.bottomUp(node -> node instanceof Query.Select select
                        ? select.withItems(select.items().stream()
                                .map(PostgresParser::named)
                                .toList())
                        : node)
                .query(dialect.parse(TokenRewriter.rewrite(sql)));
    }

    private static Expression named(Expression item) {
        if (item instanceof Expression.Named || item instanceof Expression.Column || hasStar(item)) {
            return item;
        }
        return new Expression.Named(item, name(item).orElseGet(() -> fallbackName(item)));
    }

    /** Whether an item has {@code *} or {@code COLUMNS}, and so can stand for several columns. */
    static boolean hasStar(Expression item) {
        return item instanceof Expression.Star
                || (item instanceof Expression.Other other
                        && other.syntax().kind().equals("STAR"))
                || item.children().stream().anyMatch(child -> child instanceof Expression inner && hasStar(inner));
    }

    /** The name of a column or a function, which passes through casts and a CASE's ELSE. */
    private static Optional<String> name(Node node) {
        if (node instanceof Expression.Named named) {
            return Optional.of(named.alias());
        }
        if (node instanceof Expression.Column column) {
            return Optional.of(column.name());
        }
        if (node instanceof Expression.Call call) {
            return OPERATOR.matcher(call.name()).matches() || isIntervalLiteral(call)
                    ? Optional.empty()
                    : Optional.of(WRITTEN_NAMES.getOrDefault(call.name(), call.name()));
        }
        if (node instanceof Expression.Cast cast) {
            return name(cast.operand());
        }
        if (node instanceof Expression.Case choice) {
            return name(choice.otherwise());
        }
        if (node instanceof Expression.Operation operation) {
            return switch (operation.operator()) {
                case COALESCE, GROUPING, ARRAY, TRY ->
                    Optional.of(Sql.fold(operation.operator().name()));
                case ARRAY_ELEMENT -> name(operation.operand(0));
                case STRUCT_FIELD ->
                    Optional.of(operation.operand(1) instanceof Expression.Literal field ? field.text() : NAMELESS);
                default -> Optional.empty();
            };
        }
        return node instanceof Expression.Other other ? name(other.syntax()) : Optional.empty();
    }

    private static Optional<String> name(OpaqueSyntax syntax) {
        String function = Sql.fold(syntax.property("function_name"));
        return switch (syntax.kind() + syntax.property("subquery_type")) {
            case "FUNCTION", "WINDOW" -> Optional.of(WRITTEN_NAMES.getOrDefault(function, function));
            case "CAST", "COLLATE" -> syntax.child("child").flatMap(PostgresParser::name);
            case "OPERATOR" ->
                syntax.property("type").equals("ARRAY_SLICE")
                        ? name(syntax.children().get(0))
                        : Optional.empty();
            case "SUBQUERYEXISTS" -> Optional.of("exists");
            case "SUBQUERYSCALAR" ->
                Optional.of(firstColumnName(syntax.children().get(0)));
            default -> Optional.empty();
        };
    }

    private static String firstColumnName(Node query) {
        if (query instanceof Query.With with) {
            return firstColumnName(with.body());
        }
        if (!(query instanceof Query.Select select)) {
            return query.children().stream()
                    .filter(Query.class::isInstance)
                    .findFirst()
                    .map(PostgresParser::firstColumnName)
                    .orElse(NAMELESS);
        }
        Expression first = select.items().get(0);
        // ARRAY(subquery) becomes a CASE over the subquery's first column, by position.
        boolean collects = first.withoutAlias() instanceof Expression.Case choice
                && choice.contains(node -> node instanceof Expression.Other other
                        && other.syntax().kind().equals("POSITIONAL_REFERENCE"));
        return collects ? "array" : name(first).orElse(NAMELESS);
    }

    private static String fallbackName(Expression item) {
        if (item instanceof Expression.Cast cast) {
            return typeName(cast.type(), cast.modifiers());
        }
        if (item instanceof Expression.Other other && other.syntax().kind().matches("CAST|COLLATE")) {
            return other.syntax()
                    .child("type_expr")
                    .map(type -> type.collect(Expression.Other.class))
                    .map(types -> typeName(types.get(types.size() - 1).syntax().property("type_name"), List.of()))
                    .orElseGet(() -> fallbackName((Expression) other.children().get(0)));
        }
        if (item instanceof Expression.Call call && isIntervalLiteral(call)) {
            return "interval";
        }
        return item instanceof Expression.Case ? "case" : NAMELESS;
    }

    private static String typeName(String written, List<Expression.Literal> modifiers) {
        PostgresType type = CastTranslator.typeOf(written, modifiers);
        return type == PostgresType.OTHER || type == PostgresType.TEXT ? Sql.fold(written) : type.toString();
    }

    /** The parser turns {@code INTERVAL '1' DAY} into a call of {@code to_days}. */
    static boolean isIntervalLiteral(Expression.Call call) {
        return call.name().matches("to_\\w+s|to_millennia")
                && call.arguments().size() == 1
                && call.arguments().get(0) instanceof Expression.Cast;
    }
}
