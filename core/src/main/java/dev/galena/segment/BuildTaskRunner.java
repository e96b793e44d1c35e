package dev.galena.segment;

import dev.galena.catalog.CuboidFile;
import dev.galena.catalog.StoredFile;
import dev.galena.catalog.Warehouse;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.StoredColumn;
import dev.galena.measure.StoredParquet;
import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a {@link BuildTask}. Its files are on disk, and synced, when it returns. */
public final class BuildTaskRunner {
    /** DuckDB uses about one thread on fewer rows than this, so such cuboids are written side by side. */
    private static final long SMALL_CUBOID_ROWS = 500_000;

    private final Supplier<Session> sessions;
    private final BuildTask task;
    private final Path root;
    private final int threads;
    private final Consumer<String> beforeWrite;
    private final List<CuboidFile> written = new ArrayList<>();
    private final List<Set<String>> deferred = new ArrayList<>();
    private final Map<String, Long> tableRows = new HashMap<>();

    /**
     * One file to write.
     *
     * @param rows how many rows its query reads
     * @param columns those of the cuboid; empty for other files
     */
    private record FileWrite(Path file, SqlWithFiles select, long rows, Set<String> columns) {}

    public BuildTaskRunner(
            Supplier<Session> sessions, BuildTask task, Path root, int threads, Consumer<String> beforeWrite) {
        this.sessions = sessions;
        this.task = task;
        this.root = root;
        this.threads = threads;
        this.beforeWrite = beforeWrite;
    }

    public BuildTask.Output run() {
        try (Session session = sessions.get()) {
            return run(session);
        }
    }

    private BuildTask.Output run(Session session) {
        for (BuildTask.Step step : task.steps()) {
            session.materialize(step.table(), session.declare(step.select()));
            if (step.maxRows() != BuildTask.ANY_SIZE) {
                long rows = session.number("SELECT count(*) FROM " + step.table());
                tableRows.put(step.table(), rows);
                if (rows > step.maxRows()) {
                    return new BuildTask.Output(List.of(), List.of(), List.of(), Map.copyOf(tableRows));
                }
            }
        }
        List<StoredFile> copies = new ArrayList<>();
        for (BuildTask.Copy copy : task.copies()) {
            FileWrite fileWrite =
                    new FileWrite(root.resolve(copy.folder()).resolve(copy.name()), copy.select(), 0, Set.of());
            prepareToWrite(fileWrite);
            copies.add(write(session, fileWrite));
        }
        for (List<List<StoredColumn>> level : levels()) {
            deferred.addAll(chooseDeferred(session, level));
            writeCuboids(
                    session,
                    level.stream()
                            .filter(columns -> !deferred.contains(names(columns)))
                            .toList());
            session.dropTemporaryTables();
        }
        BuildTask.Output output =
                new BuildTask.Output(List.copyOf(written), List.copyOf(deferred), copies, Map.copyOf(tableRows));
        output.files().map(StoredFile::folder).distinct().map(root::resolve).forEach(LocalFiles::fsync);
        return output;
    }

    /** Groups the cuboids by their number of keys, most keys first, so that each can be derived from a small parent. The first level is the base cuboid alone. */
    private Collection<List<List<StoredColumn>>> levels() {
        NavigableMap<Integer, List<List<StoredColumn>>> byWidth = new TreeMap<>(Comparator.reverseOrder());
        task.cuboids()
                .forEach(columns -> byWidth.computeIfAbsent(
                                keysOf(names(columns)).size(), width -> new ArrayList<>())
                        .add(columns));

        return byWidth.values();
    }

    private List<Set<String>> chooseDeferred(Session session, List<List<StoredColumn>> level) {
        List<CuboidDeferral.Candidate> candidates = level.stream()
                .filter(task.deferrable()::contains)
                .map(BuildTaskRunner::names)
                .map(names -> new CuboidDeferral.Candidate(
                        names,
                        smallest(written.stream().map(this::rowsOf), names)
                                .orElseThrow()
                                .count()))
                .toList();
        return candidates.isEmpty() ? List.of() : CuboidDeferral.choose(session, rowsOf(written.get(0)), candidates);
    }

    private void writeCuboids(Session session, List<List<StoredColumn>> level) {
        List<FileWrite> writes = IntStream.range(0, level.size())
                .mapToObj(i -> cuboidWrite(level.get(i), written.size() + i))
                .toList();
        writes.forEach(this::prepareToWrite);
        if (writes.size() > 1 && writes.stream().allMatch(fileWrite -> fileWrite.rows() < SMALL_CUBOID_ROWS)) {
            written.addAll(writeSideBySide(writes));
        } else {
            writes.forEach(fileWrite -> written.add(new CuboidFile(fileWrite.columns(), write(session, fileWrite))));
        }
    }

    private List<CuboidFile> writeSideBySide(List<FileWrite> writes) {
        CuboidFile[] files = new CuboidFile[writes.size()];
        AtomicInteger next = new AtomicInteger();
        AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

        // Workers record a failure instead of throwing it, so that none is still writing when this method throws.
        IntStream.range(0, Math.min(writes.size(), threads)).parallel().forEach(worker -> {
            try (Session session = sessions.get()) {
                for (int i = next.getAndIncrement();
                        i < files.length && failure.get() == null;
                        i = next.getAndIncrement()) {
                    files[i] = new CuboidFile(writes.get(i).columns(), write(session, writes.get(i)));
                }
            } catch (RuntimeException fault) {
                failure.compareAndSet(null, fault);
            }
        });
        RuntimeException fault = failure.get();
        if (fault != null) {
            throw fault;
        }
        return Arrays.asList(files);
    }

    private FileWrite cuboidWrite(List<StoredColumn> columns, int number) {
        Set<String> names = names(columns);
        List<String> keys = keysOf(names);
        List<BuildTask.Parent> fromSources = task.sources().stream()
                .map(source -> smallest(source.stream(), names).orElseThrow())
                .toList();
        List<BuildTask.Parent> parents = smallest(written.stream().map(this::rowsOf), names)
                .map(List::of)
                .filter(parent -> count(parent) < count(fromSources))
                .orElse(fromSources);

        // Parents with the same keys need no grouping if there is only one, or if each has periods of its own.
        boolean grouped = (parents.size() == 1 || (!task.overlapping() && names.contains(StoredColumn.PERIOD.name())))
                && parents.stream().allMatch(parent -> keysOf(parent.columns()).size() == keys.size());
        String typed = Sql.list(columns, column -> column.fromFile() + " AS " + column.name());
        SqlWithFiles rows = SqlWithFiles.unionAll(parents.stream()
                .map(parent -> parent.from().map(from -> "SELECT " + typed + " FROM " + from))
                .toList());
        String list = Sql.list(
                columns,
                column -> column.toFile(
                                grouped ? column.name() : task.merges().getOrDefault(column.name(), column.name()))
                        + " AS " + column.name());
        String order = Sql.list(keys, key -> "parent." + key);
        SqlWithFiles select = rows.map(union -> "SELECT " + list + " FROM (" + union + ") AS parent"
                + (grouped ? "" : keys.isEmpty() ? " HAVING count(*) > 0" : " GROUP BY " + order)
                + (task.packed() && !keys.isEmpty() ? " ORDER BY " + order : ""));
        return new FileWrite(cuboidPath("cuboid-" + number + ".parquet"), select, count(parents), names);
    }

    private Path cuboidPath(String name) {
        return root.resolve(task.folder()).resolve(name);
    }

    private BuildTask.Parent rowsOf(CuboidFile cuboid) {
        return new BuildTask.Parent(
                StoredParquet.read(List.of(cuboidPath(cuboid.file().name()))),
                cuboid.columns(),
                cuboid.file().rows());
    }

    private static long count(List<BuildTask.Parent> relations) {
        return relations.stream().mapToLong(BuildTask.Parent::count).sum();
    }

    private void prepareToWrite(FileWrite fileWrite) {
        Path folder = Objects.requireNonNull(fileWrite.file().getParent());
        beforeWrite.accept(folder.getFileName() + "/" + fileWrite.file().getFileName());
        if (!Files.isDirectory(folder)) {
            LocalFiles.createFolderDurably(folder);
        }
    }

    private StoredFile write(Session session, FileWrite fileWrite) {
        long rows = session.execute("COPY (" + session.declare(fileWrite.select()) + ") TO "
                + Sql.text(fileWrite.file().toString()) + " (FORMAT parquet, WRITE_BLOOM_FILTER false, COMPRESSION "
                + (task.packed() ? "zstd" : "snappy") + ")");
        LocalFiles.fsync(fileWrite.file());
        return Warehouse.describe(fileWrite.file(), rows);
    }

    private static Optional<BuildTask.Parent> smallest(Stream<BuildTask.Parent> candidates, Set<String> names) {
        return candidates
                .filter(rows -> rows.columns().containsAll(names))
                .min(Comparator.comparingLong(BuildTask.Parent::count)
                        .thenComparingInt(rows -> rows.columns().size()));
    }

    private static List<String> keysOf(Set<String> names) {
        return names.stream().filter(StoredColumn::isKey).toList();
    }

    private static Set<String> names(List<StoredColumn> columns) {
        return columns.stream().map(StoredColumn::name).collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
