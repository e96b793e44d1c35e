package dev.galena.query.rewrite;

import dev.galena.model.NameScope;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.Operator;
import dev.galena.sql.Query;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A block's group keys, by their canonical values. DuckDB tells the keys of grouping sets apart by their spelling, so
 * two spellings of one value must still be two keys once they are translated.
 */
final class GroupKeys {
    private final boolean hasSets;
    private final NameScope scope;
    private final Map<Expression, List<Expression>> writtenByValue = new HashMap<>();

    GroupKeys(Query.Grouping grouping, NameScope scope) {
        this.scope = scope;
        hasSets = grouping.sets().size() > 1;
    }

    void add(Expression written, Expression canonical) {
        List<Expression> same = writtenByValue.computeIfAbsent(canonical, value -> new ArrayList<>());
        // Only different columns are sure to make different keys. DuckDB may take two other spellings for one.
        if (hasSets
                && same.stream()
                        .anyMatch(other ->
                                !spelling(other).equals(spelling(written)) && !differInColumns(other, written))) {
            throw new CubeMissException(
                    "Two keys of the grouping sets are the same value in different spellings. Use one spelling.");
        }
        same.add(written);
    }

    private boolean differInColumns(Expression one, Expression other) {
        return !columnNames(one).equals(columnNames(other)) && readsOnlyColumns(one) && readsOnlyColumns(other);
    }

    private boolean readsOnlyColumns(Expression written) {
        return written.columns().stream().allMatch(column -> scope.find(column).isPresent());
    }

    private static List<String> columnNames(Expression written) {
        return written.columns().stream().map(GroupKeys::spelling).toList();
    }

    boolean contains(Expression canonical) {
        return writtenByValue.containsKey(canonical);
    }

    /** Whether the grouping sets have two keys of one value. */
    boolean hasRepeats() {
        return writtenByValue.keySet().stream().anyMatch(this::isRepeated);
    }

    boolean isRepeated(Expression canonical) {
        return hasSets && writtenByValue.getOrDefault(canonical, List.of()).size() > 1;
    }

    /** A key's translation, which each further spelling of the same value wraps in a COALESCE with one more NULL. */
    Expression distinguish(Expression written, Expression canonical, Expression translated) {
        int earlier = isRepeated(canonical)
                ? writtenByValue.getOrDefault(canonical, List.of()).stream()
                        .map(GroupKeys::spelling)
                        .distinct()
                        .toList()
                        .indexOf(spelling(written))
                : 0;
        if (earlier < 0) {
            throw differentSpelling();
        }
        List<Expression> operands = new ArrayList<>(List.of(translated));
        operands.addAll(Collections.nCopies(earlier, Expression.Literal.NULL));
        return earlier == 0 ? translated : new Expression.Operation(Operator.COALESCE, operands);
    }

    /** Misses if DuckDB would not match an expression with the key that it equals. */
    void requireSameSpelling(Expression written) {
        if (hasSets
                && !(written instanceof Expression.Column)
                && writtenByValue.values().stream()
                        .flatMap(List::stream)
                        .noneMatch(key -> spelling(key).equals(spelling(written)))) {
            throw differentSpelling();
        }
    }

    private static CubeMissException differentSpelling() {
        return new CubeMissException(
                "An expression is spelled differently in the grouping sets and outside them. Spell it the same way.");
    }

    private static String spelling(Expression written) {
        return ExpressionNormalizer.text(written.replaceColumns(column -> new Expression.Column(column.name())));
    }
}
