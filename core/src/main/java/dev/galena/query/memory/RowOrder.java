package dev.galena.query.memory;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.sql.Expression;
import dev.galena.sql.OpaqueSyntax;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** The terms of an ORDER BY or a PARTITION BY. */
record RowOrder(List<Term> terms) {
    static final RowOrder NONE = new RowOrder(List.of());

    record Term(VectorExpression value, boolean descending, boolean nullsFirst) {}

    /** Reads the {@code orders} of a window or of a SELECT's modifier. */
    static RowOrder of(OpaqueSyntax syntax, Function<Expression, VectorExpression> compiler) {
        List<Term> terms = new ArrayList<>();
        for (JsonNode term : syntax.json().path("orders")) {
            terms.add(new Term(
                    compiler.apply(
                            (Expression) syntax.childAt(term.path("expression")).orElseThrow()),
                    term.path("type").asText().equals("DESCENDING"),
                    term.path("null_order").asText().equals("NULLS FIRST")));
        }
        return new RowOrder(terms);
    }

    /** Compares rows of the batch by their positions. */
    Comparator<Integer> comparator(ColumnBatch rows) {
        long[][] keys = new long[terms.size()][];
        Arrays.setAll(keys, i -> VectorArithmetic.sortKey(terms.get(i).value()).evaluate(rows));
        return (firstRow, secondRow) -> {
            for (int i = 0; i < keys.length; i++) {
                long first = keys[i][firstRow];
                long second = keys[i][secondRow];
                if (first != second) {
                    boolean firstComesFirst = (first == ColumnEncoding.NULL || second == ColumnEncoding.NULL)
                            ? (first == ColumnEncoding.NULL) == terms.get(i).nullsFirst()
                            : (first > second) == terms.get(i).descending();
                    return firstComesFirst ? -1 : 1;
                }
            }
            return 0;
        };
    }

    /** The first {@code count} of these positions, in order. */
    static int[] first(int count, int[] positions, Comparator<Integer> order) {
        List<Integer> kept = new ArrayList<>();
        Integer last = null;
        for (Integer position : positions) {
            if (last == null || order.compare(position, last) < 0) {
                kept.add(position);
                // From here on, most rows need only one comparison.
                if (count > 0 && kept.size() == 2L * count) {
                    kept.sort(order);
                    kept.subList(count, kept.size()).clear();
                    last = kept.get(count - 1);
                }
            }
        }
        kept.sort(order);
        int[] sorted = new int[Math.min(count, kept.size())];
        Arrays.setAll(sorted, kept::get);
        return sorted;
    }
}
