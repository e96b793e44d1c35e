package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Chooses a cube's dimensions: columns with few values, for as long as the cube stays smaller than its source. */
final class DimensionChooser {
    private static final int MOST = 8;
    private static final int FEWEST = 3;
    private static final int MOST_OF_A_JOIN = 6;
    private static final int MOST_VALUES = 1000;
    private static final int MOST_CODES = 50;
    private static final int LONGEST_LABEL = 80;
    private static final long SMALL_CUBE_ROWS = 100_000;

    private final StarDraft star;
    private final IdentifierQuoter identifierQuoter;
    private final UniqueNames names;
    private final List<Choice> stored = new ArrayList<>();
    private final List<Choice> derived = new ArrayList<>();

    /** A column of the table with this alias, and what a clash of names puts before its own. */
    private record Candidate(String alias, ColumnProfile column, String prefix) {}

    /** A dimension, with its entry in the model. */
    record Choice(String name, String entry, ColumnProfile column) {}

    /** The names are those of the cube's view so far. */
    DimensionChooser(StarDraft star, IdentifierQuoter identifierQuoter, UniqueNames names) {
        this.star = star;
        this.identifierQuoter = identifierQuoter;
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

    /** {@code period} is SQL for what a row's period depends on. */
    void choose(Session session, List<ColumnProfile> timeInputs, String period) {
        List<Candidate> candidates = new ArrayList<>();
        star.fact().columns().stream()
                .filter(column -> !timeInputs.contains(column) && isGrouping(column))
                .forEach(column -> candidates.add(new Candidate(star.alias(), column, "")));
        List<ColumnProfile> keys = candidates.stream().map(Candidate::column).toList();
        for (StarDraft.Joined join : star.joins()) {
            if (join.changing() || !keys.contains(join.root())) {
                attributes(join).stream()
                        .filter(attribute ->
                                hasFewValues(attribute.column(), join.link().table()) || join.changing())
                        .filter(attribute -> attribute.column().distinct() <= MOST_VALUES)
                        .forEach(candidates::add);
            }
        }
        List<Candidate> best = candidates.stream()
                .sorted(Comparator.comparing((Candidate candidate) -> !star.isReference(candidate.column()))
                        .thenComparing(candidate -> candidate.column().distinct() == 1)
                        .thenComparing(candidate -> !candidate.prefix().isEmpty())
                        .thenComparingLong(candidate -> candidate.column().distinct()))
                .limit(MOST)
                .toList();
        best.subList(0, affordable(session, best, period)).forEach(candidate -> stored.add(name(candidate)));
        for (StarDraft.Joined join : star.joins()) {
            if (!join.changing() && has(join.root())) {
                attributes(join).forEach(attribute -> derived.add(name(attribute)));
            }
        }
    }

    private boolean isGrouping(ColumnProfile column) {
        if (star.isReference(column) || column.partition()) {
            return !column.isTemporal() && column.distinct() <= MOST_VALUES;
        }
        boolean code = column.isWhole()
                && (column.role() == ColumnRole.KEY
                        || column.role() == ColumnRole.CATEGORY
                        || (column.role() == ColumnRole.UNKNOWN && column.distinct() <= MOST_CODES));
        return (code || isLabel(column)) && hasFewValues(column, star.fact());
    }

    private static boolean isLabel(ColumnProfile column) {
        return column.type().equals(SqlType.BOOLEAN)
                || (column.isText()
                        && column.texts().longest() <= LONGEST_LABEL
                        && !column.isSpoilt()
                        && !(column.role().isMeasured() && column.texts().word().isEmpty()));
    }

    /** In a sample of a few rows, even a city may be new in each. */
    private static boolean hasFewValues(ColumnProfile column, TableProfile table) {
        return column.distinct() <= MOST_VALUES
                && (column.distinct() * 2 <= table.rows()
                        || (table.rows() <= MOST_CODES && column.role() != ColumnRole.KEY));
    }

    private List<Candidate> attributes(StarDraft.Joined join) {
        DetectedJoin detectedJoin = join.link();
        boolean twice = star.joins().stream()
                        .filter(other -> other.link()
                                .table()
                                .name()
                                .equals(detectedJoin.table().name()))
                        .count()
                > 1;
        String prefix = twice
                ? UniqueNames.snake(detectedJoin.reference().name()).replaceFirst("_(id|key|code)$", "")
                : UniqueNames.entity(detectedJoin.table().name());
        return detectedJoin.table().columns().stream()
                .filter(column -> !column.equals(detectedJoin.key())
                        && detectedJoin.snapshot().filter(column.name()::equals).isEmpty()
                        && (isLabel(column) || (column.isWhole() && column.role() == ColumnRole.CATEGORY)))
                .limit(MOST_OF_A_JOIN)
                .map(column -> new Candidate(join.alias(), column, twice ? prefix + "_" : prefix))
                .toList();
    }

    /** How many of these can be stored before the base cuboid has nearly a row for each row of the source. */
    private int affordable(Session session, List<Candidate> candidates, String period) {
        long limit = Math.max(SMALL_CUBE_ROWS, star.fact().rows() * 3 / 5);
        if (candidates.size() <= FEWEST || star.fact().rows() <= limit) {
            return candidates.size();
        }
        List<Integer> sizes =
                IntStream.rangeClosed(FEWEST + 1, candidates.size()).boxed().toList();
        String sql = "SELECT "
                + Sql.list(
                        sizes,
                        size -> "approx_count_distinct(hash(" + period + ", "
                                + Sql.list(candidates.subList(0, size), this::sql) + "))")
                + " FROM " + star.rows();
        return session.list(sql, row -> {
                    int size = FEWEST;
                    while (size < candidates.size() && row.getLong(size - FEWEST + 1) <= limit) {
                        size++;
                    }
                    return size;
                })
                .get(0);
    }

    private String sql(Candidate candidate) {
        return identifierQuoter.name(candidate.alias(), candidate.column());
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
                name,
                sql(candidate) + (name.equals(own) ? "" : " AS " + identifierQuoter.name(name)),
                candidate.column());
    }
}
