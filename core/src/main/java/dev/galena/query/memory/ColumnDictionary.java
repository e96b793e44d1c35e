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
 * The values that one expression takes in the cuboids held in memory, each under a 16-bit code. Java never interprets
 * them: DuckDB says which codes pass a condition, and in what order they sort. Thread-safe; codes never change.
 */
final class ColumnDictionary {
    /** How conditions refer to the axis. */
    static final Expression.Column VALUE = new Expression.Column("value");

    private static final int MASK_BYTES_KEPT = 1 << 20;
    private static final int LONGEST_SPLIT_LIST = 16;
    private static final int LONGEST_TEXT = 1024;

    /** A value's entries in the lists and the map, and its Java object. */
    private static final int VALUE_OVERHEAD = 160;

    private final Engine engine;
    private final SqlType type;
    private final List<Optional<String>> texts = new ArrayList<>(List.of(Optional.empty()));
    private final Map<String, Character> codes = new HashMap<>();
    private final Cache<Expression, byte[]> masks = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MASK_BYTES_KEPT)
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

    /** It reports the bytes of each new value to {@code reserve}, which may refuse them by failing. */
    ColumnDictionary(Engine engine, SqlType type, LongConsumer reserve) {
        this.reserve = reserve;
        this.engine = engine;
        this.type = type;
    }

    /** Whether equal values of a type have equal text, which casts back to them. */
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
        if (size > Character.MAX_VALUE || text.length() > LONGEST_TEXT) {
            throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "Too many values, or too long, to hold in memory.");
        }
        reserve.accept(VALUE_OVERHEAD + 4L * text.length());
        codes.put(text, (char) size);
        texts.add(Optional.of(text));
        size = texts.size();
        return (char) (size - 1);
    }

    /** For each code so far, 1 if the condition is true and else 0. Not to be changed. */
    byte[] mask(Expression condition, Cancellation cancellation) {
        // The parts of a condition recur far more often than the whole.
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

    /** The parts of which all, or for OR and IN any, must be true; none if the condition has no such parts. */
    static List<Expression> split(Expression condition) {
        if (!(condition instanceof Expression.Operation operation)) {
            return List.of();
        }
        List<Expression> operands = operation.operands();
        return switch (operation.operator()) {
            case AND, OR -> operands;
            case BETWEEN ->
                sameForm(operands.get(1), operands.get(2))
                        ? List.of(
                                new Expression.Operation(Operator.GREATER_OR_EQUAL, operands.get(0), operands.get(1)),
                                new Expression.Operation(Operator.LESS_OR_EQUAL, operands.get(0), operands.get(2)))
                        : List.of();
            case IN ->
                operands.size() <= LONGEST_SPLIT_LIST
                                && operands.stream().skip(1).allMatch(value -> sameForm(value, operands.get(1)))
                        ? operands.stream()
                                .skip(1)
                                .<Expression>map(
                                        value -> new Expression.Operation(Operator.EQUAL, operands.get(0), value))
                                .toList()
                        : List.of();
            default -> List.of();
        };
    }

    /** BETWEEN and IN bring all their operands to one type. That changes nothing if the constants have one already. */
    private static boolean sameForm(Expression first, Expression second) {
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
