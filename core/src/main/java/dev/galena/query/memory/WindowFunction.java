package dev.galena.query.memory;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.model.UnsupportedSqlException;
import dev.galena.sql.Expression;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Sql;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A rank, a row number or a sum over a window with the default frame, which ends at the row's last peer. */
record WindowFunction(String name, Optional<VectorExpression> summed, RowOrder partition, RowOrder order) {
    private static final Set<String> NUMBERING = Set.of("row_number", "rank", "dense_rank");
    private static final Set<String> PROPERTIES = Set.of(
            "class", "type", "function_name", "qualified_name", "arguments", "partitions", "orders", "start", "end");

    static VectorExpression compile(OpaqueSyntax window, Function<Expression, VectorExpression> compiler) {
        String name = Sql.fold(window.property("function_name"));
        Function<JsonNode, VectorExpression> child =
                json -> compiler.apply((Expression) window.childAt(json).orElseThrow());
        if (!(NUMBERING.contains(name) || name.equals("sum"))
                || !window.json().propertyStream().allMatch(entry -> PROPERTIES.contains(entry.getKey()))
                || !window.property("start").equals("UNBOUNDED_PRECEDING")
                || !window.property("end").equals("CURRENT_ROW_RANGE")) {
            throw new UnsupportedSqlException("This window is left to DuckDB.");
        }
        Optional<VectorExpression> summed = window.json()
                .path("arguments")
                .valueStream()
                .map(argument -> child.apply(argument.path("expression")))
                .map(value -> value.type() instanceof VectorExpression.Exact ? value : VectorArithmetic.toDouble(value))
                .findFirst();
        RowOrder partition = new RowOrder(window.json()
                .path("partitions")
                .valueStream()
                .map(key -> new RowOrder.Term(child.apply(key), false, false))
                .toList());
        VectorExpression.Type type = summed.map(value -> value.type() instanceof VectorExpression.Exact exact
                        ? new VectorExpression.Exact(exact.scale(), true)
                        : value.type())
                .orElseGet(() -> new VectorExpression.Exact(0, true));
        return new VectorExpression(
                type, new WindowFunction(name, summed, partition, RowOrder.of(window, compiler))::evaluate);
    }

    private long[] evaluate(ColumnBatch rows) {
        Comparator<Integer> partitions = partition.comparator(rows);
        Comparator<Integer> peers = partitions.thenComparing(order.comparator(rows));
        int[] sorted =
                RowOrder.first(rows.size(), IntStream.range(0, rows.size()).toArray(), peers);
        long[] values = summed.map(value -> value.evaluate(rows)).orElse(new long[0]);
        long[] results = new long[rows.size()];
        int partitionStart = 0;
        long peerGroups = 0;
        long sum = ColumnEncoding.NULL;
        int start = 0;
        while (start < sorted.length) {
            if (partitions.compare(sorted[partitionStart], sorted[start]) != 0) {
                partitionStart = start;
                peerGroups = 0;
                sum = ColumnEncoding.NULL;
            }
            peerGroups++;
            int end = start;
            for (; end < sorted.length && peers.compare(sorted[start], sorted[end]) == 0; end++) {
                sum = summed.isPresent() ? add(sum, values[sorted[end]]) : sum;
            }
            for (int place = start; place < end; place++) {
                results[sorted[place]] = switch (name) {
                    case "row_number" -> place - partitionStart + 1L;
                    case "rank" -> start - partitionStart + 1L;
                    case "dense_rank" -> peerGroups;
                    default -> sum;
                };
            }
            start = end;
        }
        return results;
    }

    private long add(long sum, long value) {
        if (value == ColumnEncoding.NULL) {
            return sum;
        }
        // Zero is encoded as 0 in both types.
        long before = sum == ColumnEncoding.NULL ? 0 : sum;
        return summed.orElseThrow().type() instanceof VectorExpression.Exact
                ? ColumnEncoding.requireNotNull(Math.addExact(before, value))
                : ColumnEncoding.encode(ColumnEncoding.decode(before) + ColumnEncoding.decode(value));
    }
}
