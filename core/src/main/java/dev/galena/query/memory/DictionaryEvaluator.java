package dev.galena.query.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Cancellation;
import dev.galena.engine.Cursor;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.snapshot.InlineTable;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an expression of one column on each value of its dictionary, and caches the result by the expression with
 * its literals. DuckDB evaluates all but a test for equality. A result covers the codes that were assigned before the
 * call. Thread-safe.
 */
final class DictionaryEvaluator {
    /** The placeholder for the column in the expressions. */
    static final Expression.Column VALUE = new Expression.Column("value");

    private static final int ENTRY_OVERHEAD_BYTES = 512;
    /** About 200,000 short values. Sending more to DuckDB takes longer than a query on the files. */
    static final int MAX_DICTIONARY_BYTES = 32 << 20;

    private static final int BYTES_PER_RANK = 96;
    private static final Pattern PLAIN_INTEGER = Pattern.compile("0|-?[1-9]\\d{0,8}");

    private final Engine engine;
    private final Cache<Key, BitSet> masks;
    private final Cache<Key, Ranking> rankings;

    private record Key(long dictionary, int size, Expression expression) {}

    /** The distinct results of an expression, numbered in ascending order. */
    static final class Ranking {
        final int[] ranksByCode;
        final List<@Nullable Object> valuesByRank;

        private Ranking(int[] ranksByCode, List<@Nullable Object> valuesByRank) {
            this.ranksByCode = ranksByCode;
            this.valuesByRank = valuesByRank;
        }
    }

    DictionaryEvaluator(Engine engine, long budget) {
        this.engine = engine;
        masks = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(budget / 4)
                .<Key, BitSet>weigher(
                        (key, mask) -> ENTRY_OVERHEAD_BYTES * key.expression().size() + key.size() / Byte.SIZE)
                .build();
        rankings = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(budget - budget / 4)
                .<Key, Ranking>weigher((key, ranking) -> ENTRY_OVERHEAD_BYTES
                        + key.size() * Integer.BYTES
                        + ranking.valuesByRank.stream()
                                .mapToInt(value -> BYTES_PER_RANK + (value instanceof String text ? text.length() : 0))
                                .sum())
                .build();
    }

    /** The codes for which a condition is true. The caller must not modify the result. */
    BitSet mask(ColumnDictionary dictionary, Expression condition, Cancellation cancellation) {
        int size = dictionary.size();
        Optional<BitSet> byText = maskOfEquality(dictionary, condition, size);
        if (byText.isPresent()) {
            return byText.get();
        }
        // Not computed under the cache's lock, where another statement could wait for it beyond its own timeout.
        Key key = new Key(dictionary.id(), size, condition);
        BitSet mask = masks.getIfPresent(key);
        if (mask == null) {
            BitSet passing = new BitSet();
            try (Session session = session(dictionary, cancellation);
                    Cursor cursor = open(
                            session,
                            dictionary,
                            size,
                            values -> "SELECT code FROM (" + values + ") WHERE "
                                    + engine.dialect().print(condition))) {
                for (var rows = cursor.fetch(InMemoryTable.BLOCK_ROWS);
                        !rows.isEmpty();
                        rows = cursor.fetch(InMemoryTable.BLOCK_ROWS)) {
                    rows.forEach(row -> passing.set(number(row, 0)));
                }
            }
            masks.put(key, passing);
            return passing;
        }
        return mask;
    }

    /** Gives rank 1 to the codes for which a condition is true, and 0 to the others. */
    Ranking truthValues(ColumnDictionary dictionary, Expression condition, Cancellation cancellation) {
        int[] ranks = new int[dictionary.size()];
        BitSet mask = mask(dictionary, condition, cancellation);
        Arrays.setAll(ranks, code -> mask.get(code) ? 1 : 0);
        return new Ranking(ranks, List.of(false, true));
    }

    /** Whether a condition's mask needs no evaluation, however many values its column has. */
    static boolean isLookup(InMemoryBlock.ColumnExpression condition) {
        return maskOfEquality(new ColumnDictionary(condition.column().type()), condition.expression(), 1)
                .isPresent();
    }

    /** Looks up the literals of =, IN and their negations, if they are written as the dictionary writes its values. */
    private static Optional<BitSet> maskOfEquality(ColumnDictionary dictionary, Expression condition, int size) {
        if (!(condition instanceof Expression.Operation test)) {
            return Optional.empty();
        }
        Operator operator = test.operator();
        if (operator == Operator.NOT || operator == Operator.NOT_EQUAL) {
            Expression opposite = operator == Operator.NOT
                    ? test.operand(0)
                    : new Expression.Operation(Operator.EQUAL, test.operands());
            // No test that this method evaluates is NULL for a value, or true for NULL.
            return maskOfEquality(dictionary, opposite, size).map(mask -> {
                mask.flip(1, size);
                return mask;
            });
        }
        BitSet mask = new BitSet();
        if (operator == Operator.OR) {
            for (Expression operand : test.operands()) {
                Optional<BitSet> part = maskOfEquality(dictionary, operand, size);
                if (part.isEmpty()) {
                    return part;
                }
                mask.or(part.get());
            }
            return Optional.of(mask);
        }
        if (operator != Operator.EQUAL && operator != Operator.IN) {
            return Optional.empty();
        }
        int column = operator == Operator.EQUAL && test.operand(1).equals(VALUE) ? 1 : 0;
        for (int i = 0; i < test.operands().size(); i++) {
            if (i != column
                    && test.operand(i) instanceof Expression.Literal literal
                    && isText(literal, dictionary.type())) {
                dictionary.find(literal.text()).ifPresent(mask::set);
            } else if (i != column || !test.operand(i).equals(VALUE)) {
                return Optional.empty();
            }
        }
        return Optional.of(mask);
    }

    private static boolean isText(Expression.Literal literal, SqlType type) {
        return literal.kind().equals("STRING")
                ? type.equals(SqlType.VARCHAR)
                : literal.kind().equals("INTEGER")
                        && type.isInteger()
                        && PLAIN_INTEGER.matcher(literal.text()).matches();
    }

    /** The results of an expression whose type has {@linkplain ColumnDictionary#hasCanonicalText canonical text}. */
    Ranking ranking(ColumnDictionary dictionary, Expression expression, Cancellation cancellation) {
        Key key = new Key(dictionary.id(), dictionary.size(), expression);
        Ranking ranking = rankings.getIfPresent(key);
        if (ranking == null) {
            String sql = engine.dialect().print(expression);
            int[] ranks = new int[key.size()];
            List<@Nullable Object> values = new ArrayList<>();
            // A window cannot be ordered by an expression that calls error(), so a subquery evaluates it.
            UnaryOperator<String> query = rows -> "SELECT code, dense_rank() OVER (ORDER BY result) - 1, result,"
                    + " CASE WHEN strlen(CAST(result AS VARCHAR)) > " + ColumnDictionary.MAX_TEXT_BYTES
                    + " THEN error('Too long.') END FROM (SELECT code, " + sql + " AS result FROM (" + rows
                    + ")) ORDER BY 2";
            try (Session session = session(dictionary, cancellation);
                    Cursor cursor = open(session, dictionary, key.size(), query)) {
                for (var rows = cursor.fetch(InMemoryTable.BLOCK_ROWS);
                        !rows.isEmpty();
                        rows = cursor.fetch(InMemoryTable.BLOCK_ROWS)) {
                    for (List<@Nullable Object> row : rows) {
                        ranks[number(row, 0)] = number(row, 1);
                        if (number(row, 1) == values.size()) {
                            values.add(row.get(2));
                        }
                    }
                }
            }
            ranking = new Ranking(ranks, values);
            rankings.put(key, ranking);
        }
        return ranking;
    }

    private Session session(ColumnDictionary dictionary, Cancellation cancellation) {
        if (dictionary.bytes() > MAX_DICTIONARY_BYTES) {
            throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "The column has too many values to evaluate.");
        }
        return engine.singleThreadedSession(cancellation);
    }

    private static Cursor open(Session session, ColumnDictionary dictionary, int size, UnaryOperator<String> query) {
        String values = InlineTable.parameter(
                List.of(new Field("code", SqlType.INTEGER), new Field(VALUE.name(), dictionary.type())), 1);
        return session.open(
                query.apply(values),
                List.of(InlineTable.json(size, List.of(Integer::toString, dictionary::text))),
                false);
    }

    private static int number(List<@Nullable Object> row, int column) {
        return ((Number) Objects.requireNonNull(row.get(column))).intValue();
    }
}
