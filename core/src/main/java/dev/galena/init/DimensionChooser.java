package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Chooses a cube's dimensions. It adds columns with few values for as long as the cube stays smaller than its source.
 */
final class DimensionChooser {
    private static final int MAX_DIMENSIONS = 8;
    private static final int MIN_DIMENSIONS = 3;
    private static final int MAX_PER_JOIN = 6;
    private static final int MAX_VALUES = 1000;
    private static final int MAX_CODES = 50;
    private static final int MAX_LABEL_LENGTH = 80;
    private static final long SMALL_CUBE_ROWS = 100_000;

    private final StarDraft star;
    private final IdentifierQuoter quoter;
    private final UniqueNames names;
    private final List<Choice> stored = new ArrayList<>();
    private final List<Choice> derived = new ArrayList<>();

    /**
     * A column of the table with this alias. The prefix goes before the column's name if that name is taken or vague.
     */
    private record Candidate(String alias, ColumnProfile column, String prefix) {}

    /** A dimension, with its entry in the model. */
    record Choice(String name, String entry, ColumnProfile column) {}

    /** {@code names} holds the names that the cube's view uses so far. */
    DimensionChooser(StarDraft star, IdentifierQuoter quoter, UniqueNames names) {
        this.star = star;
        this.quoter = quoter;
        this.names = names;
    }

    List<Choice> stored() {
        return stored;
    }

    List<Choice> derived() {
        return derived;
    }

    boolean has(ColumnProfile column) {
        return stored.stream().anyMatch(choice -> choice.column().equals(column));
    }

    /** {@code period} is SQL for a value that identifies a row's period. */
    void choose(Session session, List<ColumnProfile> timeInputs, String period) {
        List<Candidate> candidates = new ArrayList<>();
        star.fact().columns().stream()
                .filter(column -> !timeInputs.contains(column) && isGrouping(column))
                .forEach(column -> candidates.add(new Candidate(star.alias(), column, "")));
        List<ColumnProfile> keys = candidates.stream().map(Candidate::column).toList();
        for (StarDraft.AliasedJoin join : star.joins()) {
            if (join.viaSnapshot() || !keys.contains(join.factColumn())) {
                attributes(join).stream()
                        .filter(attribute ->
                                hasFewValues(attribute.column(), join.detected().table()) || join.viaSnapshot())
                        .filter(attribute -> attribute.column().distinct() <= MAX_VALUES)
                        .forEach(candidates::add);
            }
        }
        List<Candidate> best = candidates.stream()
                .sorted(Comparator.comparing((Candidate candidate) -> !star.isReference(candidate.column()))
                        .thenComparing(candidate -> candidate.column().distinct() == 1)
                        .thenComparing(candidate -> !candidate.prefix().isEmpty())
                        .thenComparingLong(candidate -> candidate.column().distinct()))
                .limit(MAX_DIMENSIONS)
                .toList();
        best.subList(0, countWithinSizeLimit(session, best, period)).forEach(candidate -> stored.add(name(candidate)));
        for (StarDraft.AliasedJoin join : star.joins()) {
            if (!join.viaSnapshot() && has(join.factColumn())) {
                attributes(join).forEach(attribute -> derived.add(name(attribute)));
            }
        }
    }

    private boolean isGrouping(ColumnProfile column) {
        if (star.isReference(column) || column.partition()) {
            return !column.isTemporal() && column.distinct() <= MAX_VALUES;
        }
        boolean code = column.isWhole()
                && (column.role() == ColumnRole.KEY
                        || column.role() == ColumnRole.CATEGORY
                        || (column.role() == ColumnRole.UNKNOWN && column.distinct() <= MAX_CODES));
        return (code || isLabel(column)) && hasFewValues(column, star.fact());
    }

    private static boolean isLabel(ColumnProfile column) {
        return column.type().equals(SqlType.BOOLEAN)
                || (column.isText()
                        && column.texts().maxLength() <= MAX_LABEL_LENGTH
                        && !column.hasNonNumericValues()
                        && !(column.role().isMeasured()
                                && column.texts().otherValue().isEmpty()));
    }

    /** In a very small table, a column that is no key counts as having few values even if they all differ. */
    private static boolean hasFewValues(ColumnProfile column, TableProfile table) {
        return column.distinct() <= MAX_VALUES
                && (column.distinct() * 2 <= table.rows()
                        || (table.rows() <= MAX_CODES && column.role() != ColumnRole.KEY));
    }

    private List<Candidate> attributes(StarDraft.AliasedJoin join) {
        DetectedJoin detected = join.detected();
        boolean twice = star.joins().stream()
                        .filter(other -> other.detected()
                                .table()
                                .name()
                                .equals(detected.table().name()))
                        .count()
                > 1;
        String prefix = twice
                ? UniqueNames.snake(detected.reference().name()).replaceFirst("_(id|key|code)$", "")
                : UniqueNames.entity(detected.table().name());
        return detected.table().columns().stream()
                .filter(column -> !column.equals(detected.key())
                        && detected.snapshot().filter(column.name()::equals).isEmpty()
                        && (isLabel(column) || (column.isWhole() && column.role() == ColumnRole.CATEGORY)))
                .limit(MAX_PER_JOIN)
                .map(column -> new Candidate(join.alias(), column, twice ? prefix + "_" : prefix))
                .toList();
    }

    /** How many of these can be stored before the base cuboid has nearly a row for each row of the source. */
    private int countWithinSizeLimit(Session session, List<Candidate> candidates, String period) {
        long limit = Math.max(SMALL_CUBE_ROWS, star.fact().rows() * 3 / 5);
        if (candidates.size() <= MIN_DIMENSIONS || star.fact().rows() <= limit) {
            return candidates.size();
        }
        List<Integer> sizes = IntStream.rangeClosed(MIN_DIMENSIONS + 1, candidates.size())
                .boxed()
                .toList();
        String sql = "SELECT "
                + Sql.list(
                        sizes,
                        size -> "approx_count_distinct(hash(" + period + ", "
                                + Sql.list(candidates.subList(0, size), this::sql) + "))")
                + " FROM " + star.profiledFrom();
        return session.list(sql, row -> {
                    int size = MIN_DIMENSIONS;
                    while (size < candidates.size() && row.getLong(size - MIN_DIMENSIONS + 1) <= limit) {
                        size++;
                    }
                    return size;
                })
                .get(0);
    }

    private String sql(Candidate candidate) {
        return quoter.name(candidate.alias(), candidate.column());
    }

    private Choice name(Candidate candidate) {
        String own = candidate.column().name();
        if (candidate.prefix().isEmpty()) {
            return new Choice(own, sql(candidate), candidate.column());
        }
        boolean vague = candidate.prefix().endsWith("_")
                || names.isTaken(own)
                || UniqueNames.snake(own).matches("name|type|description|label|title|code|status|名称");
        String name = names.claim(vague ? UniqueNames.snake(candidate.prefix() + "_" + own) : own);
        return new Choice(
                name, sql(candidate) + (name.equals(own) ? "" : " AS " + quoter.name(name)), candidate.column());
    }
}
