package dev.galena.lake.scan;

import dev.galena.engine.InputFile;
import dev.galena.engine.SqlWithFiles;
import dev.galena.lake.log.Deletes;
import dev.galena.lake.log.LiveFile;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableFile;
import dev.galena.source.FileBatches;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.SourceErrors;
import dev.galena.source.file.FileLayout;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Writes the anti joins that remove deleted rows from a scan of some data files. */
final class DeleteJoins {
    private static final TableField PATH = scalar("file_path", SqlType.VARCHAR);
    private static final TableField POSITION = scalar("pos", SqlType.BIGINT);

    private final TableScan scan;
    private final List<LiveFile> files;

    /** What delete files must share to be joined at once. */
    private record KeySet(List<TableField> keys, boolean global) {}

    DeleteJoins(TableScan scan, List<LiveFile> files) {
        this.scan = scan;
        this.files = files;
    }

    private static TableField scalar(String name, SqlType type) {
        return new TableField(
                name,
                name,
                Optional.empty(),
                List.of(name),
                TableField.Kind.SCALAR,
                type.name(),
                List.of(),
                Optional.empty(),
                false);
    }

    private <D extends Deletes> List<D> deletes(Class<D> kind) {
        Map<String, D> distinct = new LinkedHashMap<>();
        files.stream()
                .flatMap(file -> file.deletes().stream())
                .filter(kind::isInstance)
                .forEach(deletes -> distinct.putIfAbsent(deletes.id(), kind.cast(deletes)));
        return List.copyOf(distinct.values());
    }

    /** The columns that the data files must give, beside the table's own. A key may since have been dropped. */
    List<TableField> keys() {
        return deletes(Deletes.Keys.class).stream()
                .flatMap(own -> own.keys().stream())
                .distinct()
                .toList();
    }

    static String keyName(int index) {
        return Sql.name("=delete key " + index);
    }

    /** The joins, for a FROM item named {@code data} that has the {@link #keys} under their {@link #keyName}s. */
    String sql(SqlWithFiles.Parts parts) {
        StringBuilder joins = new StringBuilder();
        List<SqlWithFiles> positions =
                Stream.concat(vectors().stream(), positionFiles().stream()).toList();
        if (!positions.isEmpty()) {
            joins.append(" ANTI JOIN (" + parts.add(SqlWithFiles.unionAll(positions)) + ") AS positions ON data."
                    + PeriodStatistics.FILE + " = positions.file AND data." + TableScan.POSITION + " = positions.pos");
        }
        List<TableField> keys = keys();
        List<String> partitions =
                files.stream().map(file -> file.file().partition()).distinct().toList();
        int number = 0;
        for (Map.Entry<KeySet, List<Deletes.Keys>> group : FileBatches.group(
                        deletes(Deletes.Keys.class), own -> new KeySet(own.keys(), own.global()))
                .entrySet()) {
            String alias = "keys" + number++;
            List<String> conditions = new ArrayList<>();
            List<TableField> own = group.getKey().keys();
            own.forEach(key -> conditions.add("data." + keyName(keys.indexOf(key)) + " IS NOT DISTINCT FROM " + alias
                    + "." + keyName(own.indexOf(key))));
            conditions.add(ofDataFile(LiveFile::sequence) + " < " + alias + ".sequence");
            if (!group.getKey().global()) {
                conditions.add(
                        ofDataFile(file -> partitions.indexOf(file.file().partition())) + " = " + alias + ".scope");
            }
            joins.append(" ANTI JOIN (" + parts.add(keyFiles(own, group.getValue(), partitions)) + ") AS " + alias
                    + " ON " + Sql.and(conditions));
        }
        return joins.toString();
    }

    private String ofDataFile(ToLongFunction<LiveFile> number) {
        return TableScan.lookUp(files, number, "data." + PeriodStatistics.FILE);
    }

    private Optional<SqlWithFiles> vectors() {
        List<Integer> owners = new ArrayList<>();
        List<InputFile> inputs = new ArrayList<>();
        for (int index = 0; index < files.size(); index++) {
            for (Deletes deletes : files.get(index).deletes()) {
                if (deletes instanceof Deletes.Vector vector) {
                    owners.add(index);
                    inputs.add(InputFile.immutable(scan.positionsOf(vector)));
                }
            }
        }
        return inputs.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        SqlWithFiles.fileList(inputs)
                                .map(
                                        list -> "SELECT "
                                                + TableScan.lookUp(owners, Integer::longValue, FileLayout.FILE_INDEX)
                                                + " AS file, pos FROM read_csv(" + list
                                                + ", columns = {pos: 'BIGINT'}, header = false,"
                                                + " auto_detect = false, hive_partitioning = false, buffer_size = 262144, max_line_size = 1024)"));
    }

    private Optional<SqlWithFiles> positionFiles() {
        List<Deletes.Positions> deletes = deletes(Deletes.Positions.class);
        if (deletes.isEmpty()) {
            return Optional.empty();
        }
        String data =
                "SELECT unnest([" + Sql.list(files, file -> Sql.text(file.file().path())) + "]) AS path, unnest(range("
                        + files.size() + ")) AS file";
        return Optional.of(scan.read(
                        deletes,
                        Deletes.Positions::file,
                        (schema, group) -> required(schema, PATH, group.get(0).file())
                                + " AS path, "
                                + required(schema, POSITION, group.get(0).file()) + " AS pos, "
                                + TableScan.lookUp(group, Deletes.Positions::sequence, FileLayout.FILE_INDEX)
                                + " AS sequence")
                .map(rows -> "SELECT file, pos FROM (" + rows + ") JOIN (" + data + ") USING (path) WHERE "
                        + TableScan.lookUp(files, LiveFile::sequence, "file") + " <= sequence"));
    }

    private SqlWithFiles keyFiles(List<TableField> keys, List<Deletes.Keys> deletes, List<String> partitions) {
        return scan.read(
                deletes,
                Deletes.Keys::file,
                (schema, group) -> Sql.list(
                                keys,
                                key -> required(schema, key, group.get(0).file()) + " AS " + keyName(keys.indexOf(key)))
                        + ", " + TableScan.lookUp(group, Deletes.Keys::sequence, FileLayout.FILE_INDEX)
                        + " AS sequence, "
                        + TableScan.lookUp(
                                group, own -> partitions.indexOf(own.file().partition()), FileLayout.FILE_INDEX)
                        + " AS scope");
    }

    private static String required(StoredSchema schema, TableField column, TableFile file) {
        return schema.value(column)
                .orElseThrow(() -> SourceErrors.unreadable(
                        file.path(),
                        "this file of deletes lacks the column \"" + column.name() + "\". Repair the table."));
    }
}
