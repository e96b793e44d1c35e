package dev.galena.segment;

import dev.galena.catalog.CuboidFile;
import dev.galena.catalog.StoredFile;
import dev.galena.catalog.Warehouse;
import dev.galena.engine.InputFile;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.StoredColumn;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Writes one folder of cuboids. It is plain data, SQL text and names, so that any process with DuckDB can run it.
 * Its folders are named within the cube's.
 *
 * @param steps tables to fill first, in order
 * @param copies files other than cuboids
 * @param feeds each gives some of the rows; a cuboid takes them from the smallest relation of each that serves
 * @param overlapping whether several feeds have rows of one period
 * @param merges the aggregate that merges each state column; the other columns are keys
 * @param packed whether to sort and compress hard, which pays for files that last
 */
public record BuildTask(
        String folder,
        List<Step> steps,
        List<Copy> copies,
        List<List<Rows>> feeds,
        boolean overlapping,
        List<List<StoredColumn>> cuboids,
        Map<String, String> merges,
        boolean packed)
        implements Serializable {
    public static final long ANY_SIZE = -1;

    /**
     * A table to fill. The task stops, with no files, if it gets more rows than it may.
     *
     * @param shared whether cuboids are made from it, on other connections; its name must then be unique
     */
    public record Step(String table, SqlWithFiles select, long mostRows, boolean shared) implements Serializable {
        public Step(String table, SqlWithFiles select) {
            this(table, select, ANY_SIZE, false);
        }
    }

    /** A query to write to a file. */
    public record Copy(String folder, String name, SqlWithFiles select) implements Serializable {
        /** The file of the keys that found a row in a join, or of those that found none. */
        public static Copy ofJoinKeys(String folder, String join, boolean matched, SqlWithFiles select) {
            return new Copy(folder, join + (matched ? "-matched" : "-unmatched") + ".parquet", select);
        }
    }

    /** Grouped rows, as what follows FROM in a query. Those of a step are counted when the task runs. */
    public record Rows(SqlWithFiles from, Set<String> columns, long count) implements Serializable {}

    /**
     * What was written, with the copies in the order of the task's.
     *
     * @param counted the rows of the steps that are shared or have a limit, by table
     */
    public record Output(List<CuboidFile> cuboids, List<StoredFile> copies, Map<String, Long> counted)
            implements Serializable {
        public Stream<StoredFile> files() {
            return Stream.concat(cuboids.stream().map(CuboidFile::file), copies.stream());
        }
    }

    /** A task without cuboids. */
    public static BuildTask copying(List<Step> steps, List<Copy> copies, boolean packed) {
        return new BuildTask("", steps, copies, List.of(), false, List.of(), Map.of(), packed);
    }

    /** The files that it may read. Of each feed, it reads only the relations that it chooses. */
    public Stream<InputFile> inputs() {
        return Stream.of(
                        steps.stream().map(Step::select),
                        copies.stream().map(Copy::select),
                        feeds.stream().flatMap(List::stream).map(Rows::from))
                .flatMap(Function.identity())
                .flatMap(sql -> sql.files().stream());
    }

    /** The same task with folders of new names, so that no two attempts at it meet. */
    public BuildTask inNewFolders() {
        Map<String, String> names = new HashMap<>();
        UnaryOperator<String> renamed = old -> names.computeIfAbsent(old, key -> Warehouse.newId());
        return new BuildTask(
                renamed.apply(folder),
                steps,
                copies.stream()
                        .map(copy -> new Copy(renamed.apply(copy.folder()), copy.name(), copy.select()))
                        .toList(),
                feeds,
                overlapping,
                cuboids,
                merges,
                packed);
    }
}
