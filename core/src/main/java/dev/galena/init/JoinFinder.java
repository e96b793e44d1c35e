package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.source.file.HeaderNames;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the tables that a table refers to. Column names suggest a join, and it is then verified against all rows of
 * both tables.
 */
final class JoinFinder {
    private static final double MIN_MATCH_BY_NAME = 0.5;
    private static final double MIN_MATCH_BY_VALUE = 0.9;

    private final Session session;
    private final List<TableProfile> tables;
    private final Map<String, List<DetectedJoin>> joinsByTable = new HashMap<>();
    private final Map<String, Boolean> unique = new HashMap<>();
    private final Map<List<String>, String> refusals = new HashMap<>();

    JoinFinder(Session session, List<TableProfile> tables) {
        this.session = session;
        this.tables = tables;
    }

    /** Returns the joins from a table, at most one for each of its columns. */
    List<DetectedJoin> from(TableProfile outer) {
        return joinsByTable.computeIfAbsent(outer.name(), name -> {
            List<DetectedJoin> found = new ArrayList<>();
            for (ColumnProfile reference : outer.columns()) {
                tables.stream()
                        .filter(table -> !table.name().equals(name) && !table.hasSameColumnsAs(outer))
                        .flatMap(table ->
                                table.columns().stream().flatMap(key -> verify(outer, reference, table, key).stream()))
                        .max(Comparator.comparing(
                                        (DetectedJoin join) -> namesMatch(reference, join.table(), join.key()))
                                .thenComparingDouble(DetectedJoin::matched)
                                .thenComparing(join -> join.table().columns().indexOf(join.key()) == 0))
                        .filter(join -> found.stream().allMatch(other -> areCompatible(join, other)))
                        .ifPresent(found::add);
            }
            return found;
        });
    }

    /** A table is joined twice only on the same key, as airports are for origin and destination. */
    private static boolean areCompatible(DetectedJoin join, DetectedJoin other) {
        return !join.table().name().equals(other.table().name())
                || (join.key().equals(other.key()) && join.hasMixedTypes() == other.hasMixedTypes());
    }

    /** Why a join that the names suggested was not made. */
    Optional<String> refusal(TableProfile outer, TableProfile table) {
        return Optional.ofNullable(refusals.get(List.of(outer.name(), table.name())));
    }

    private Optional<DetectedJoin> verify(
            TableProfile outer, ColumnProfile reference, TableProfile table, ColumnProfile key) {
        boolean named = namesMatch(reference, table, key);
        if (!canBeKey(reference)
                || !canBeKey(key)
                || !(named ? areComparable(reference, key) : mayMatchByValue(reference, table, key))) {
            return Optional.empty();
        }
        Optional<String> snapshot = Optional.empty();
        if (!isUnique(table, key, snapshot)) {
            snapshot = snapshotColumn(outer, table).filter(day -> named && isUnique(table, key, Optional.of(day)));
            if (snapshot.isEmpty()) {
                return refuse(named, outer, table, "its " + key.name() + " is not unique");
            }
        }
        DetectedJoin join = new DetectedJoin(outer, reference, table, key, snapshot, 0);
        long matched = matches(join, join.hasMixedTypes() ? "CAST(%s AS VARCHAR)" : "%s");
        if (join.hasMixedTypes() && matches(join, "TRY_CAST(%s AS HUGEINT)") > matched) {
            return refuse(true, outer, table, "only one side of " + key.name() + " has kept its leading zeros");
        }
        double share = (double) matched / reference.nonNullCount();
        if (share < (named ? MIN_MATCH_BY_NAME : MIN_MATCH_BY_VALUE)) {
            return refuse(
                    named,
                    outer,
                    table,
                    "its " + key.name() + " matches only " + CountFormatter.percent(share) + " of the rows");
        }
        return Optional.of(new DetectedJoin(outer, reference, table, key, snapshot, share));
    }

    private Optional<DetectedJoin> refuse(boolean proposed, TableProfile outer, TableProfile table, String reason) {
        if (proposed) {
            refusals.putIfAbsent(List.of(outer.name(), table.name()), reason);
        }
        return Optional.empty();
    }

    private static boolean canBeKey(ColumnProfile column) {
        return column.isText()
                || column.type().name().equals("UUID")
                || column.type().equals(SqlType.DATE)
                || (column.isWhole() && !column.isMeasured() && column.role() != ColumnRole.CALENDAR);
    }

    private static boolean areComparable(ColumnProfile first, ColumnProfile second) {
        if (first.isText() != second.isText()) {
            return first.type().isInteger() || second.type().isInteger();
        }
        return first.type().equals(second.type()) || (first.isWhole() && second.isWhole());
    }

    /**
     * Whether to try a join that the names do not suggest. Only text is tried, because small integers match by chance.
     */
    private static boolean mayMatchByValue(ColumnProfile reference, TableProfile table, ColumnProfile key) {
        return reference.isText()
                && key.isText()
                && reference.texts().numberOrDateCount() == 0
                && reference.distinct() > 2
                && reference.distinct() <= 2 * key.distinct()
                && (table.columns().indexOf(key) == 0 || key.role() == ColumnRole.KEY);
    }

    /** Whether the names agree, as region_id does with region_id, and with the id of regions. */
    private static boolean namesMatch(ColumnProfile reference, TableProfile table, ColumnProfile key) {
        String outer = HeaderNames.normalize(reference.name());
        String own = HeaderNames.normalize(key.name());
        String entity = HeaderNames.normalize(UniqueNames.entity(table.name()));
        boolean first = table.columns().indexOf(key) == 0;
        if (key.isTemporal()) {
            return first && table.name().matches(".*(date|calendar|day|日历|日期).*");
        }
        if (own.matches("ID|KEY|CODE|NO|NR|NUM|NUMBER|INDEX|NAME|COLUMN\\d+|编号|编码|序号|名称")) {
            return outer.endsWith(entity + own)
                    || outer.equals(own + entity)
                    || (first && (outer.equals(entity) || outer.equals(entity + "ID")));
        }
        return outer.equals(own)
                ? first || key.role() == ColumnRole.KEY || own.contains(entity)
                : key.role() == ColumnRole.KEY
                        && (UniqueNames.snake(reference.name()).endsWith("_" + UniqueNames.snake(key.name()))
                                || (first && outer.equals(entity)));
    }

    private static Optional<String> snapshotColumn(TableProfile outer, TableProfile table) {
        return table.columns().stream()
                .filter(day -> day.partition()
                        && !table.hasAmounts()
                        && (day.isTemporal() || day.role() == ColumnRole.CALENDAR)
                        && outer.column(day.name())
                                .filter(own -> own.type().equals(day.type()))
                                .isPresent())
                .map(ColumnProfile::name)
                .findFirst();
    }

    private boolean isUnique(TableProfile table, ColumnProfile key, Optional<String> snapshot) {
        // The estimate of distinct values is never wrong by half, so this key cannot be unique.
        if (snapshot.isEmpty() && key.distinct() * 2 < key.nonNullCount()) {
            return false;
        }
        return unique.computeIfAbsent(
                "SELECT count(*) FROM (SELECT 1 FROM " + table.from() + " WHERE " + key.sql() + " IS NOT NULL GROUP BY "
                        + key.sql() + snapshot.map(day -> ", " + Sql.name(day)).orElse("") + " HAVING count(*) > 1)",
                sql -> session.number(sql) == 0);
    }

    private long matches(DetectedJoin join, String template) {
        return session.number("SELECT count(*) FROM " + join.outer().from() + " AS o SEMI JOIN "
                + join.table().from() + " AS t ON "
                + template.formatted("o." + join.reference().sql()) + " = "
                + template.formatted("t." + join.key().sql())
                + join.snapshot()
                        .map(day -> " AND " + Sql.name("o", day) + " = " + Sql.name("t", day))
                        .orElse(""));
    }
}
