package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import dev.galena.engine.ResultSpool;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Computes the result of a statement with one block in Java, which saves the milliseconds that DuckDB takes to plan
 * it. {@link JavaFinisherCompiler} decides which statements it can run.
 *
 * @param selects the block's own SELECT, and then each that reads the one before
 * @param expressions how many expressions they have
 */
record JavaFinisher(GroupColumns input, List<CompiledSelect> selects, int expressions, List<SqlType> types)
        implements ResultFinisher {
    /** Limits the rows times the expressions, and so the heap and the time. */
    private static final int MAX_VALUES = 1 << 22;

    @Override
    public Optional<List<List<@Nullable Object>>> rows(
            List<Groups> blocks, long maxRows, boolean repeated, Cancellation cancellation) {
        Groups groups = blocks.get(0);
        if ((long) groups.count() * input.sets().size() * expressions > MAX_VALUES) {
            return Optional.empty();
        }
        ColumnBatch result = input.of(groups, cancellation);
        for (CompiledSelect select : selects) {
            result = select.run(result);
        }
        long wanted = Math.min(maxRows, result.size());
        if (wanted > ResultSpool.rowsInPage(0, types.size())) {
            return Optional.empty();
        }
        List<VectorExpression> items = selects.get(selects.size() - 1).items();
        List<LongFunction<@Nullable Object>> decoders = new ArrayList<>();
        for (int column = 0; column < types.size(); column++) {
            decoders.add(decoder(items.get(column).type(), types.get(column), groups));
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        while (rows.size() < wanted) {
            List<@Nullable Object> row = new ArrayList<>(types.size());
            for (int column = 0; column < types.size(); column++) {
                long value = result.columns().get(column)[rows.size()];
                row.add(
                        value == ColumnEncoding.NULL
                                ? null
                                : decoders.get(column).apply(value));
            }
            rows.add(Collections.unmodifiableList(row));
        }
        return Optional.of(rows);
    }

    /** Whether it can return these values as that SQL type. */
    static boolean canReturn(VectorExpression.Type type, SqlType sqlType) {
        if (type instanceof VectorExpression.Exact exact) {
            return exact.scale() == sqlType.scale()
                    && (sqlType.isDecimal()
                            || List.of(SqlType.INTEGER, SqlType.BIGINT, SqlType.HUGEINT)
                                    .contains(sqlType));
        }
        return sqlType.equals(type instanceof VectorExpression.Key key ? key.sqlType() : SqlType.DOUBLE);
    }

    private static LongFunction<@Nullable Object> decoder(VectorExpression.Type type, SqlType sqlType, Groups groups) {
        if (type instanceof VectorExpression.Key key) {
            List<@Nullable Object> values =
                    groups.keys().get(key.index()).ranking().orElseThrow().valuesByRank;
            return rank -> values.get((int) rank);
        }
        if (!(type instanceof VectorExpression.Exact exact)) {
            return ColumnEncoding::decode;
        }
        return switch (sqlType.name()) {
            case "INTEGER" -> Math::toIntExact;
            case "BIGINT" -> Long::valueOf;
            case "HUGEINT" -> BigInteger::valueOf;
            default -> value -> BigDecimal.valueOf(value, exact.scale());
        };
    }
}
