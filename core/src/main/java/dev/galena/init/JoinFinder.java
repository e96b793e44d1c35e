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

/** Finds the tables that a table refers to. Names propose a join, and all the rows of both tables decide. */
final class JoinFinder {
    private static final double LEAST_MATCH_BY_NAME = 0.5;
    private static final double LEAST_MATCH_BY_VALUE = 0.9;

    private final Session session;
    private final List<TableProfile> tables;
    private final Map<String, List<DetectedJoin>> links = new HashMap<>();
    private final Map<String, Boolean> unique = new HashMap<>();
    private final Map<List<String>, String> refusals = new HashMap<>();

    JoinFinder(Session session, List<TableProfile> tables) {
        this.session = session;
        this.tables = tables;
    }

    /** At most one for each of its columns. */
    List<DetectedJoin> from(TableProfile outer) {
        return links.computeIfAbsent(outer.name(), name -> {
            List<DetectedJoin> found = new ArrayList<>();
            for (ColumnProfile reference : outer.columns()) {
                tables.stream()
                        .filter(table -> !table.name().equals(name) && !table.isTwinOf(outer))
                        .flatMap(table ->
                                table.columns().stream().flatMap(key -> verify(outer, reference, table, key).stream()))
                        .max(Comparator.comparing((DetectedJoin detectedJoin) ->
                                        isNamed(reference, detectedJoin.table(), detectedJoin.key()))
                                .thenComparingDouble(DetectedJoin::matched)
                                .thenComparing(detectedJoin ->
                                        detectedJoin.table().columns().indexOf(detectedJoin.key()) == 0))
                        .filter(detectedJoin -> found.stream().allMatch(other -> canStandBeside(detectedJoin, other)))
                        .ifPresent(found::add);
            }
            return found;
        });
    }

    /** A table is joined twice only by one key in two roles, as origin and destination. */
    private static boolean canStandBeside(DetectedJoin detectedJoin, DetectedJoin other) {
        return !detectedJoin.table().name().equals(other.table().name())
                || (detectedJoin.key().equals(other.key()) && detectedJoin.isMixed() == other.isMixed());
    }

    /** Why a join that the names proposed was not made. */
    Optional<String> refusal(TableProfile outer, TableProfile table) {
        return Optional.ofNullable(refusals.get(List.of(outer.name(), table.name())));
    }

    private Optional<DetectedJoin> verify(
            TableProfile outer, ColumnProfile reference, TableProfile table, ColumnProfile key) {
        boolean named = isNamed(reference, table, key);
        if (!canBeKey(reference)
                || !canBeKey(key)
                || !(named ? areComparable(reference, key) : mayMatch(reference, table, key))) {
            return Optional.empty();
        }
        Optional<String> snapshot = Optional.empty();
        if (!isUnique(table, key, snapshot)) {
            snapshot = snapshotColumn(outer, table).filter(day -> named && isUnique(table, key, Optional.of(day)));
            if (snapshot.isEmpty()) {
                return refuse(named, outer, table, "its " + key.name() + " is not unique");
            }
        }
        DetectedJoin detectedJoin = new DetectedJoin(outer, reference, table, key, snapshot, 0);
        long matched = matches(detectedJoin, detectedJoin.isMixed() ? "CAST(%s AS VARCHAR)" : "%s");
        if (detectedJoin.isMixed() && matches(detectedJoin, "TRY_CAST(%s AS HUGEINT)") > matched) {
            return refuse(true, outer, table, "only one side of " + key.name() + " has kept its leading zeros");
        }
        double share = (double) matched / reference.values();
        if (share < (named ? LEAST_MATCH_BY_NAME : LEAST_MATCH_BY_VALUE)) {
            return refuse(
                    named,
                    outer,
                    table,
                    "its " + key.name() + " matches only " + CountText.percent(share) + " of the rows");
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

    /** Small integers match by chance, but words that fill a table's first column do not. */
    private static boolean mayMatch(ColumnProfile reference, TableProfile table, ColumnProfile key) {
        return reference.isText()
                && key.isText()
                && reference.texts().typed() == 0
                && reference.distinct() > 2
                && reference.distinct() <= 2 * key.distinct()
                && (table.columns().indexOf(key) == 0 || key.role() == ColumnRole.KEY);
    }

    /** Whether the names agree, as region_id does with region_id, and with the id of regions. */
    private static boolean isNamed(ColumnProfile reference, TableProfile table, ColumnProfile key) {
        String outer = HeaderNames.essence(reference.name());
        String own = HeaderNames.essence(key.name());
        String entity = HeaderNames.essence(UniqueNames.entity(table.name()));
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
        // An estimate of distinct values is never out by half.
        if (snapshot.isEmpty() && key.distinct() * 2 < key.values()) {
            return false;
        }
        return unique.computeIfAbsent(
                "SELECT count(*) FROM (SELECT 1 FROM " + table.from() + " WHERE " + key.sql() + " IS NOT NULL GROUP BY "
                        + key.sql() + snapshot.map(day -> ", " + Sql.name(day)).orElse("") + " HAVING count(*) > 1)",
                sql -> session.number(sql) == 0);
    }

    private long matches(DetectedJoin detectedJoin, String template) {
        return session.number("SELECT count(*) FROM " + detectedJoin.outer().from() + " AS o SEMI JOIN "
                + detectedJoin.table().from() + " AS t ON "
                + template.formatted("o." + detectedJoin.reference().sql()) + " = "
                + template.formatted("t." + detectedJoin.key().sql())
                + detectedJoin
                        .snapshot()
                        .map(day -> " AND " + Sql.name("o", day) + " = " + Sql.name("t", day))
                        .orElse(""));
    }
}
