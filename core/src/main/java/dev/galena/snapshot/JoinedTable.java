package dev.galena.snapshot;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.JoinKeys;
import dev.galena.engine.Engine;
import dev.galena.model.Cube;
import dev.galena.model.Join;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.source.SourceFile;
import dev.galena.source.SourceSnapshot;
import dev.galena.source.Table;
import dev.galena.sql.Dialect;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The part of a joined table that each period reads: all of it or, for a {@linkplain Join#snapshotKeys snapshot join},
 * the partitions that the period's rows select. Those are the period's <em>snapshot</em> of the table.
 */
final class JoinedTable {
    private final Join join;
    private final Table table;
    /** The table's columns in the join's conditions. */
    private final List<String> conditionColumns;

    private final Optional<Map<Integer, List<SourceFile>>> snapshots;

    JoinedTable(Cube cube, Join join, SourceSnapshot source, Engine engine) {
        this.join = join;
        table = source.table(join.table());
        conditionColumns = join.columnsIn(Expression.and(join.conditions()));
        snapshots = join.snapshotKeys().isEmpty()
                ? Optional.empty()
                : Optional.of(
                        matchPartitions(cube, join, source.table(cube.star().factTable()), engine));
    }

    Table table() {
        return table;
    }

    Optional<List<SourceFile>> snapshotFiles(PeriodSet periods) {
        return snapshots.map(byPeriod -> byPeriod.entrySet().stream()
                .filter(entry -> Timeline.isUndated(entry.getKey())
                        ? !periods.intersect(PeriodSet.UNDATED).isEmpty()
                        : periods.contains(entry.getKey()))
                .flatMap(entry -> entry.getValue().stream())
                .distinct()
                .toList());
    }

    BuiltPeriod.JoinInput input(int period) {
        if (snapshots.isEmpty()) {
            return new BuiltPeriod.JoinInput(table.version(), Set.of());
        }
        List<SourceFile> files = snapshots.get().getOrDefault(Math.max(period, Timeline.UNDATED), List.of());
        return new BuiltPeriod.JoinInput(
                Digests.name(files.stream()
                        .map(file -> file.hash() + new TreeMap<>(file.partition()))
                        .sorted()
                        .toList()),
                files.stream().map(SourceFile::hash).collect(Collectors.toSet()));
    }

    /**
     * Whether the release that built a period misread the table. Its keys then need a check even if the table is
     * unchanged.
     */
    boolean wasMisread(BuiltPeriod built, JoinKeys keys) {
        return table.wasMisread(
                built.facts().revision(),
                Stream.concat(keys.attributes().stream(), conditionColumns.stream())
                        .toList());
    }

    /** Whether a period's snapshot has lost files and gained none. A file that is merely ignored now is not lost. */
    boolean hasLostSnapshot(int period, BuiltPeriod built) {
        BuiltPeriod.JoinInput input = built.joins().get(join.id());
        Set<String> listed = input(period).snapshot();
        if (input == null
                || input.snapshot().equals(listed)
                || !input.snapshot().containsAll(listed)) {
            return false;
        }
        Set<String> skipped = table.skippedContents(built.facts().revision());
        return input.snapshot().stream().anyMatch(hash -> !listed.contains(hash) && !skipped.contains(hash));
    }

    /**
     * The files of each period's snapshot. DuckDB compares the periods' key values with the partitions' values, so that
     * casts act as they do in the join.
     */
    private Map<Integer, List<SourceFile>> matchPartitions(Cube cube, Join join, Table facts, Engine engine) {
        Dialect dialect = engine.dialect();
        List<Join.Key> keys = join.snapshotKeys();
        int timeKeys = cube.time().keys().size();
        List<Field> factFields = new ArrayList<>(List.of(new Field("period", SqlType.INTEGER)));
        List<String> conditions = new ArrayList<>();
        for (Join.Key key : keys) {
            String name = "key" + conditions.size();
            factFields.add(new Field(name, dialect.typeOf(key.left(), cube.star()::typeOf)));
            conditions.add("facts." + name + " = " + dialect.print(key.right()));
        }
        List<List<Optional<String>>> factValues = new ArrayList<>();
        facts.periods(cube.time().spec(keys.stream().map(Join.Key::left).toList()))
                .forEach((period, rows) -> rows.points()
                        .forEach(point -> factValues.add(InlineTable.numbered(
                                period,
                                point.keys().subList(timeKeys, point.keys().size())))));

        List<Field> partitionColumns = join.schema().columns().stream()
                .filter(column -> column.partition() && column.computed().isEmpty())
                .map(column -> new Field(column.name(), column.type()))
                .toList();
        List<SourceFile> files = table.files();
        List<List<Optional<String>>> fileValues = IntStream.range(0, files.size())
                .mapToObj(i -> InlineTable.numbered(
                        i,
                        partitionColumns.stream()
                                .map(partitionColumn -> files.get(i)
                                        .partition()
                                        .getOrDefault(Sql.fold(partitionColumn.name()), Optional.empty()))
                                .toList()))
                .toList();
        List<Field> fileFields = Stream.concat(
                        Stream.of(new Field("galena file", SqlType.INTEGER)), partitionColumns.stream())
                .toList();

        Map<Integer, List<SourceFile>> byPeriod = new HashMap<>();
        engine.list(
                        "SELECT DISTINCT facts.period, \"galena file\" FROM ("
                                + InlineTable.rows(factFields, factValues)
                                + ") AS facts JOIN (" + InlineTable.rows(fileFields, fileValues) + ") AS " + join.id()
                                + " ON " + Sql.and(conditions) + " ORDER BY ALL",
                        row -> Map.entry(row.getInt(1), files.get(row.getInt(2))))
                .forEach(match -> byPeriod.computeIfAbsent(match.getKey(), period -> new ArrayList<>())
                        .add(match.getValue()));
        return byPeriod;
    }
}
