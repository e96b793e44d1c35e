package dev.galena.lake.index;

import dev.galena.engine.RowHash;
import dev.galena.engine.SqlWithFiles;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.scan.TableScan;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.source.FileBatches;
import dev.galena.source.FileContribution;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.SourceContext;
import dev.galena.source.file.PeriodCountTask;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Counts the live rows of data files by period. It uses the log's statistics where they settle that, and otherwise reads
 * the time columns and the deletes.
 *
 * <p>A file's digest comes from its id and the positions of its deleted rows, never from its values. So it stays the
 * same when deletes are stored in another form, and it sums to the same over any time axis.
 */
final class PeriodCounter {
    private final SourceContext context;
    private final TableScan scan;
    private final TimeSpec time;
    private final List<TableField> columns;

    PeriodCounter(SourceContext context, TableScan scan, TimeSpec time, List<TableField> table) {
        this.context = context;
        this.scan = scan;
        this.time = time;
        Set<String> used = PeriodStatistics.columns(time);
        columns = table.stream()
                .filter(column -> used.contains(Sql.fold(column.name())))
                .toList();
    }

    /** The columns whose bounds it needs. */
    List<TableField> columns() {
        return columns;
    }

    /** One entry for each file and period in which that has live rows. */
    List<IndexedFile> count(List<LiveFile> files) {
        List<LiveFile> filled =
                files.stream().filter(file -> file.rows().orElse(1) > 0).toList();
        Map<String, List<PeriodStatistics.Group>> counts =
                countByBounds(filled.stream().filter(this::isBounded).toList());
        FileBatches.run(
                filled.stream()
                        .filter(file -> !counts.containsKey(file.file().id()))
                        .toList(),
                batch -> counts.putAll(countByScan(batch)),
                (file, fault) -> {
                    throw fault.code().isUnreadableTable()
                            ? fault
                            : new GalenaException(
                                    fault.code(), "In " + file.file().path() + ": " + fault.getMessage(), fault);
                });

        List<IndexedFile> entries = new ArrayList<>();
        for (LiveFile file : filled) {
            long salt = Digests.of(List.of(file.file().id()));
            Map<Integer, List<PeriodStatistics.Group>> byPeriod = FileBatches.group(
                    counts.getOrDefault(file.file().id(), List.of()).stream()
                            .map(group -> group.with(
                                    group.rows(), FileContribution.salt(group.rows() + group.digest(), salt)))
                            .toList(),
                    PeriodStatistics.Group::period);
            PeriodSet periods = PeriodSet.of(byPeriod.keySet());
            String deletesId = file.deletesId();
            byPeriod.values().forEach(groups -> entries.add(new IndexedFile(file.file(), deletesId, periods, groups)));
        }
        return entries;
    }

    /** A range of values says something only of a timestamp that is itself the time. Any other column must be constant. */
    private boolean isBounded(LiveFile file) {
        boolean ordered = time.keys().size() == 1
                && time.instant().filter(Expression.Column.class::isInstance).isPresent();
        return file.deletes().isEmpty()
                && file.rows().isPresent()
                && columns.stream()
                        .allMatch(column -> bounds(file, column)
                                .filter(bounds -> ordered || bounds.lower().equals(bounds.upper()))
                                .isPresent());
    }

    private static Optional<LiveFile.Bounds> bounds(LiveFile file, TableField column) {
        return Optional.ofNullable(file.file().values().get(column.key()))
                .map(LiveFile.Bounds::of)
                .or(() -> Optional.ofNullable(file.bounds().get(column.key())));
    }

    /** The counts of those files whose lower and upper bounds have the same keys. */
    private Map<String, List<PeriodStatistics.Group>> countByBounds(List<LiveFile> files) {
        Map<String, List<PeriodStatistics.Group>> counts = new HashMap<>();
        List<Map.Entry<List<LiveFile.Bounds>, List<LiveFile>>> alike = List.copyOf(FileBatches.group(
                        files,
                        file -> columns.stream()
                                .map(column -> bounds(file, column).orElseThrow())
                                .toList())
                .entrySet());
        FileBatches.run(
                alike,
                batch -> PeriodStatistics.count(
                                context.engine(),
                                time,
                                ends(batch.stream().map(Map.Entry::getKey).toList()),
                                "0")
                        .forEach((index, groups) -> {
                            if (groups.size() == 1) {
                                batch.get(index)
                                        .getValue()
                                        .forEach(file -> counts.put(
                                                file.file().id(),
                                                List.of(groups.get(0)
                                                        .with(file.rows().orElseThrow(), 0))));
                            }
                        }),
                // The scan that follows names the file and its value.
                (failed, fault) -> {});
        return counts;
    }

    /** A query with two rows for each item: its lower bounds, and its upper ones. */
    private SqlWithFiles ends(List<List<LiveFile.Bounds>> items) {
        StringBuilder rows =
                new StringBuilder("SELECT unnest(range(" + 2 * items.size() + ")) // 2 AS " + PeriodStatistics.FILE);
        for (int position = 0; position < columns.size(); position++) {
            List<Optional<String>> values = new ArrayList<>();
            for (List<LiveFile.Bounds> item : items) {
                values.addAll(
                        List.of(item.get(position).lower(), item.get(position).upper()));
            }
            String list = "[" + Sql.list(values, value -> value.map(Sql::text).orElse("NULL")) + "]";
            rows.append(", "
                    + Sql.cast("unnest(" + list + ")", columns.get(position).sqlType()) + " AS "
                    + Sql.name(columns.get(position).name()));
        }
        return SqlWithFiles.of(rows.toString());
    }

    /** Each group's digest is the sum of the hashes of its deleted positions. */
    private Map<String, List<PeriodStatistics.Group>> countByScan(List<LiveFile> files) {
        Map<String, List<PeriodStatistics.Group>> counts = new HashMap<>();
        FileBatches.group(files, file -> file.deletes().isEmpty()).forEach((whole, some) -> {
            if (whole) {
                counts.putAll(scan(some, "0"));
                return;
            }
            String hash = context.engine().rowHash().of(List.of(new RowHash.Value(TableScan.POSITION, SqlType.BIGINT)));
            Map<String, List<PeriodStatistics.Group>> stored =
                    scan(some.stream().map(file -> LiveFile.whole(file.file())).toList(), hash);
            scan(some, hash).forEach((id, live) -> {
                Map<List<Optional<String>>, Long> all = new HashMap<>();
                stored.getOrDefault(id, List.of()).forEach(group -> all.put(group.keys(), group.digest()));
                counts.put(
                        id,
                        live.stream()
                                .map(group ->
                                        group.with(group.rows(), all.getOrDefault(group.keys(), 0L) - group.digest()))
                                .toList());
            });
        });
        return counts;
    }

    private Map<String, List<PeriodStatistics.Group>> scan(List<LiveFile> files, String hash) {
        Map<String, List<PeriodStatistics.Group>> counts = new HashMap<>();
        PeriodCountTask.count(context, time, files, scan::selectNumbered, hash)
                .forEach((index, groups) -> counts.put(files.get(index).file().id(), groups));
        return counts;
    }
}
