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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Assigns a 16-bit code to each value of one key column of the tables in memory. Java never interprets the values:
 * DuckDB says which codes pass a condition, and how they sort. Thread-safe; codes never change.
 */
final class ColumnDictionary {
    /** The placeholder for the column in the conditions that {@link #mask} takes. */
    static final Expression.Column VALUE = new Expression.Column("value");

    private static final int MAX_CACHED_MASK_BYTES = 1 << 20;
    private static final int MAX_SPLIT_IN_LIST = 16;
    private static final int MAX_TEXT_LENGTH = 1024;

    /** The estimated bytes of a value's entries in the lists and the map, and of its Java object. */
    private static final int VALUE_OVERHEAD = 160;

    private final Engine engine;
    private final SqlType type;
    private final List<Optional<String>> texts = new ArrayList<>(List.of(Optional.empty()));
    private final Map<String, Character> codes = new HashMap<>();
    private final Cache<Expression, byte[]> masks = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_CACHED_MASK_BYTES)
            .<Expression, byte[]>weigher((condition, mask) -> mask.length + 256)
            .build();
    private final LongConsumer reserve;
    private volatile int size = 1;
    private volatile Values values = new Values(List.of(), new int[0], List.of());

    /** By code: the Java value, its place in ascending order, and its text. Code 0 is NULL. */
    static final class Values {
        final List<@Nullable Object> objects;
        final int[] ranks;
        final List<Optional<String>> texts;

        private Values(List<@Nullable Object> objects, int[] ranks, List<Optional<String>> texts) {
            this.objects = objects;
            this.ranks = ranks;
            this.texts = texts;
        }
    }

    /** {@code reserve} is called with the bytes of each new value, and may refuse it by throwing. */
    ColumnDictionary(Engine engine, SqlType type, LongConsumer reserve) {
        this.reserve = reserve;
        this.engine = engine;
        this.type = type;
    }

    /** Whether a type can be encoded: equal values must have equal text, and that text must cast back to them. */
    static boolean canHold(SqlType type) {
        return type.isExactNumber() || type.isTimestamp() || type.name().matches("VARCHAR|DATE|BOOLEAN|TIME|UUID");
    }

    int size() {
        return size;
    }

    synchronized char code(String text) {
        Character known = codes.get(text);
        if (known != null) {
            return known;
        }
        if (size > Character.MAX_VALUE || text.length() > MAX_TEXT_LENGTH) {
            throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "Too many values, or too long, to hold in memory.");
        }
        reserve.accept(VALUE_OVERHEAD + 4L * text.length());
        codes.put(text, (char) size);
        texts.add(Optional.of(text));
        size = texts.size();
        return (char) (size - 1);
    }

    /**
     * For each code assigned so far, 1 if the condition is true and otherwise 0. The caller must not modify the array.
     */
    byte[] mask(Expression condition, Cancellation cancellation) {
        // Masks are cached for each part of a condition, since parts recur far more often than whole conditions.
        List<Expression> parts = split(condition);
        if (!parts.isEmpty()) {
            boolean any = condition instanceof Expression.Operation operation
                    && (operation.operator() == Operator.OR || operation.operator() == Operator.IN);
            byte[] combined = mask(parts.get(0), cancellation).clone();
            for (Expression part : parts.subList(1, parts.size())) {
                byte[] next = mask(part, cancellation);
                for (int code = 0; code < combined.length; code++) {
                    combined[code] = (byte) (any ? combined[code] | next[code] : combined[code] & next[code]);
                }
            }
            return combined;
        }
        byte[] mask = masks.getIfPresent(condition);
        if (mask == null || mask.length < size) {
            List<Optional<String>> known = texts();
            mask = new byte[known.size()];
            try (Session session = engine.session(cancellation)) {
                for (int code : session.list(
                        "SELECT code FROM (" + table(known) + ") WHERE "
                                + engine.dialect().print(condition),
                        row -> row.getInt(1))) {
                    mask[code] = 1;
                }
            }
            masks.put(condition, mask);
        }
        return mask;
    }

    /**
     * Splits AND and BETWEEN into parts that must all be true, and OR and IN into parts of which one must be. Empty for
     * a condition that cannot be split.
     */
    static List<Expression> split(Expression condition) {
        if (!(condition instanceof Expression.Operation operation)) {
            return List.of();
        }
        List<Expression> operands = operation.operands();
        return switch (operation.operator()) {
            case AND, OR -> operands;
            case BETWEEN ->
                haveSameType(operands.get(1), operands.get(2))
                        ? List.of(
                                new Expression.Operation(Operator.GREATER_OR_EQUAL, operands.get(0), operands.get(1)),
                                new Expression.Operation(Operator.LESS_OR_EQUAL, operands.get(0), operands.get(2)))
                        : List.of();
            case IN ->
                operands.size() <= MAX_SPLIT_IN_LIST
                                && operands.stream().skip(1).allMatch(value -> haveSameType(value, operands.get(1)))
                        ? operands.stream()
                                .skip(1)
                                .<Expression>map(
                                        value -> new Expression.Operation(Operator.EQUAL, operands.get(0), value))
                                .toList()
                        : List.of();
            default -> List.of();
        };
    }

    /**
     * BETWEEN and IN convert all operands to one type, so they can be split only if their constants already have the
     * same type.
     */
    private static boolean haveSameType(Expression first, Expression second) {
        if (first instanceof Expression.Cast one && second instanceof Expression.Cast other) {
            return one.type().equals(other.type()) && one.modifiers().equals(other.modifiers());
        }
        return first instanceof Expression.Literal one
                && second instanceof Expression.Literal other
                && one.kind().equals(other.kind())
                && (one.kind().equals("STRING")
                        || (one.kind().equals("INTEGER")
                                && one.text().length() < 10
                                && other.text().length() < 10));
    }

    Values values() {
        Values known = values;
        if (known.texts.size() == size) {
            return known;
        }
        List<Optional<String>> all = texts();
        try (Session session = engine.session();
                Cursor cursor = session.open(
                        "SELECT value, rank() OVER (ORDER BY value) FROM (" + table(all) + ") ORDER BY code")) {
            List<List<@Nullable Object>> rows = cursor.fetch(all.size());
            List<@Nullable Object> objects = new ArrayList<>();
            rows.forEach(row -> objects.add(row.get(0)));
            known = new Values(
                    objects,
                    rows.stream()
                            .mapToInt(row -> ((Number) Objects.requireNonNull(row.get(1))).intValue())
                            .toArray(),
                    all);
        }
        values = known;
        return known;
    }

    private synchronized List<Optional<String>> texts() {
        return List.copyOf(texts);
    }

    private String table(List<Optional<String>> all) {
        return InlineTable.rows(
                List.of(new Field("code", SqlType.INTEGER), new Field(VALUE.name(), type)),
                IntStream.range(0, all.size())
                        .mapToObj(code -> InlineTable.numbered(code, List.of(all.get(code))))
                        .toList());
    }
}
