package dev.galena.testing;

import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares results exactly, except for floating-point rounding and any order that SQL leaves open. */
public final class Rows {
    private static final double TOLERANCE = 1e-9;

    private Rows() {}

    /** The first difference, if any. */
    public static Optional<String> difference(List<List<Object>> actual, List<List<Object>> expected, boolean ordered) {
        if (actual.size() != expected.size()) {
            return Optional.of(actual.size() + " rows instead of " + expected.size() + ": " + head(actual)
                    + " instead of " + head(expected));
        }
        List<List<Object>> left = new ArrayList<>(expected);
        List<List<Object>> given = new ArrayList<>(actual);
        if (!ordered) {
            // Sorting first makes the search below find most rows at once.
            left.sort(Comparator.comparing(Rows::exactPart));
            given.sort(Comparator.comparing(Rows::exactPart));
        }
        for (List<Object> row : given) {
            int limit = ordered ? 1 : left.size();
            int match = IntStream.range(0, limit)
                    .filter(i -> same(row, left.get(i)))
                    .findFirst()
                    .orElse(-1);
            if (match < 0) {
                return Optional.of("the row " + row + " instead of " + head(left));
            }
            left.remove(match);
        }
        return Optional.empty();
    }

    private static String exactPart(List<Object> row) {
        return row.stream()
                .filter(value -> !(value instanceof Double || value instanceof Float))
                .map(value -> String.valueOf(value instanceof OffsetDateTime time ? time.toInstant() : value))
                .collect(Collectors.joining("|"));
    }

    private static boolean same(Object actual, Object expected) {
        if (actual instanceof List<?> first && expected instanceof List<?> second) {
            return first.size() == second.size()
                    && IntStream.range(0, first.size()).allMatch(i -> same(first.get(i), second.get(i)));
        }
        if (actual instanceof Double first && expected instanceof Double second) {
            return first.equals(second)
                    || (Double.isFinite(second)
                            && Math.abs(first - second) <= TOLERANCE * Math.max(1, Math.abs(second)));
        }
        if (actual instanceof OffsetDateTime first && expected instanceof OffsetDateTime second) {
            return first.isEqual(second);
        }
        return Objects.deepEquals(actual, expected);
    }

    private static String head(List<List<Object>> rows) {
        return rows.subList(0, Math.min(rows.size(), 6)).toString();
    }
}
