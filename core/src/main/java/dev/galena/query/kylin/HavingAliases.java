package dev.galena.query.kylin;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Replaces the aliases of aggregates in HAVING by those aggregates. There an alias hides a column of the same name, whose
 * type {@link TypeScope} would find first.
 */
final class HavingAliases {
    private HavingAliases() {}

    static Query.Select expand(Query.Select select, Dialect dialect) {
        if (select.having().isEmpty() || select.items().stream().anyMatch(Expression.Star.class::isInstance)) {
            return select;
        }
        Map<String, Expression> aliases = new HashMap<>();
        for (Expression item : select.items()) {
            if (item instanceof Expression.Named named && !item.contains(Query.class::isInstance)) {
                aliases.put(Sql.fold(named.alias()), named.expression());
            }
        }
        aliases.values().removeIf(value -> isPure(value, dialect));
        // A column that may be part of a group key wins over an alias.
        Stream.concat(
                        select.grouping().keys().stream(),
                        select.items().stream().map(Expression::withoutAlias).filter(item -> isPure(item, dialect)))
                .flatMap(key -> key.columns().stream())
                .forEach(column -> aliases.remove(Sql.fold(column.name())));
        return new Query.Select(
                select.items(),
                select.from(),
                select.where(),
                select.grouping(),
                select.having().map(having -> expand(having, aliases, dialect)),
                select.qualify(),
                select.modifiers());
    }

    /** Inside an aggregate, which is not pure, a name means the column. */
    private static Expression expand(Expression expression, Map<String, Expression> aliases, Dialect dialect) {
        if (expression instanceof Expression.Column column) {
            return column.path().size() == 1 ? aliases.getOrDefault(Sql.fold(column.name()), column) : column;
        }
        return dialect.isPureNode(expression)
                ? expression.mapChildren(
                        child -> child instanceof Expression part ? expand(part, aliases, dialect) : child)
                : expression;
    }

    private static boolean isPure(Expression expression, Dialect dialect) {
        return dialect.firstImpurePart(expression).isEmpty();
    }
}
