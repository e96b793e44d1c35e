package dev.galena.init;

import dev.galena.source.file.FileFormats;
import dev.galena.source.lake.LakePath;
import dev.galena.source.path.TableFormat;
import dev.galena.source.path.TableFormatDetector;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.HiddenNames;
import dev.galena.storage.LocalFileSystem;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Groups files into tables, by their folders, the {@link PathPattern}s of their names, and the columns of a sample of
 * them.
 */
final class TableDiscovery {
    private static final int MAX_TABLES = 200;
    private static final int SAMPLED_FILES = 4;
    private static final int SAMPLED_PATTERNS = 12;
    private static final Pattern OTHER_DATA = Pattern.compile("\\.(xlsx?|ods|orc|avro|zip|zst|xz|dat)|");
    private static final Pattern DOCUMENTATION =
            Pattern.compile("(?i)(readme|licen[cs]e|notice|notes|changelog|makefile).*");

    private final Path project;
    private final Function<Path, Set<String>> columnsOf;
    private final List<String> notes;
    private final Map<Path, Set<String>> probed = new HashMap<>();
    private final Set<Path> given = new HashSet<>();
    private final Set<Path> visited = new HashSet<>();
    private final List<FileGroup> groups = new ArrayList<>();
    private final TableFormatDetector formats = new TableFormatDetector(new LocalFileSystem());
    private final List<Path> unread = new ArrayList<>();
    private final Map<Path, Path> lakeTables = new LinkedHashMap<>();

    /** {@code columnsOf} gives no columns for a file that cannot be read. */
    TableDiscovery(Path project, Function<Path, Set<String>> columnsOf, List<String> notes) {
        this.project = project;
        this.columnsOf = columnsOf;
        this.notes = notes;
    }

    /** The Iceberg and Delta Lake tables that {@link #find} came upon. */
    List<Path> lakeTables() {
        return List.copyOf(lakeTables.values());
    }

    /** Notes an Iceberg or Delta Lake table once, however many links lead to it. Returns whether the path is one. */
    private boolean takeLakeTable(Path path) {
        boolean isTable = Files.isDirectory(path)
                ? TableFormat.withLogAt(new LocalFileSystem(), path.toString()).isPresent()
                : Files.exists(path) && LakePath.isMetadataFile(path.toString());
        if (isTable) {
            lakeTables.putIfAbsent(LocalFiles.realPath(path), path);
        }
        return isTable;
    }

    /** The tables of plain files. */
    List<FileGroup> find(List<Path> all) {
        List<Path> paths = all.stream().filter(path -> !takeLakeTable(path)).toList();
        Map<Path, List<Path>> byParent = new LinkedHashMap<>();
        for (Path path : paths) {
            if (!Files.exists(path)) {
                throw new GalenaException(ErrorCode.INVALID_ARGUMENT, path + " does not exist.");
            }
            formats.requirePlain(path.toString(), path.toString());
        }
        for (Path path : paths) {
            if (paths.stream().anyMatch(other -> !other.equals(path) && path.startsWith(other))) {
                continue;
            }
            // A shell's expansion of dt=* or *.csv names the parts of one table.
            boolean partition = PathPattern.isPartitionFolder(path)
                    && (paths.size() > 1 || String.valueOf(path.getFileName()).contains("="));
            if (Files.isDirectory(path) && !partition) {
                given.add(path);
                search(path, children(path));
            } else {
                byParent.computeIfAbsent(path.resolve("..").normalize(), parent -> new ArrayList<>())
                        .add(path);
            }
        }
        byParent.forEach(this::search);
        if (!unread.isEmpty()) {
            notes.add("Left out " + unread.get(0) + (unread.size() > 1 ? " and " + (unread.size() - 1) + " more" : "")
                    + ": only Parquet, CSV and JSON files are recognised." + hint(unread.get(0)));
        }
        return groups;
    }

    private static String hint(Path file) {
        return switch (PathPattern.extension(file)) {
            case ".xls", ".xlsx", ".ods" -> " Save a spreadsheet as CSV in UTF-8.";
            case ".zip", ".zst", ".xz" -> " Unpack it first.";
            case "", ".dat" ->
                " Declare other text in galena.yaml, with `format: csv`. Hive's also needs `columns`, in order, and"
                        + " `csv: {header: false, nulls: ['\\N']}`.";
            default -> "";
        };
    }

    private void search(Path folder, List<Path> entries) {
        List<Path> named = entries.stream()
                .filter(entry -> Files.isDirectory(entry) && !PathPattern.isPartitionFolder(entry))
                .toList();
        List<Path> seen = new ArrayList<>();
        entries.stream().filter(entry -> !named.contains(entry)).forEach(entry -> collect(entry, seen));
        List<Path> files = seen.stream().filter(this::isData).toList();
        if (!files.isEmpty()) {
            boolean complete = entries.equals(children(folder));
            boolean alone = complete && named.isEmpty() && files.size() == seen.size() && !project.startsWith(folder);
            groupIntoTables(folder, files, alone, complete);
        }
        if (groups.size() > MAX_TABLES) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The files make more than " + MAX_TABLES + " tables. Name the folders or files that you need.");
        }
        named.stream()
                .filter(child -> !takeLakeTable(child) && isNew(child))
                .forEach(child -> search(child, children(child)));
    }

    private void collect(Path entry, List<Path> files) {
        if (isNew(entry)) {
            if (Files.isDirectory(entry)) {
                children(entry).forEach(child -> collect(child, files));
            } else {
                files.add(entry);
            }
        }
    }

    /**
     * Whether an entry has not been visited yet, since links may lead to it twice. Fails if it belongs to a table
     * format, or links into one.
     */
    private boolean isNew(Path entry) {
        try {
            boolean isNew = visited.add(entry.toRealPath());
            if (isNew && !Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS)) {
                formats.requirePlain(entry.toString(), entry.toString());
            }
            return isNew;
        } catch (IOException broken) {
            throw new GalenaException(ErrorCode.SOURCE_UNREADABLE, "Cannot read " + entry + ": " + broken, broken);
        }
    }

    private void groupIntoTables(Path folder, List<Path> files, boolean alone, boolean complete) {
        Map<PathPattern, List<Path>> patterns = files.stream()
                .collect(Collectors.groupingBy(
                        file -> PathPattern.of(folder.relativize(file)), LinkedHashMap::new, Collectors.toList()));
        String folderName = UniqueNames.snake(String.valueOf(folder.getFileName()));
        if (patterns.size() > 1 && complete && areOneTable(folder, patterns)) {
            String glob = alone ? "" : "**/*" + PathPattern.extension(files.get(0)) + "*";
            if (alone || selects(folder, glob, files)) {
                groups.add(new FileGroup(folderName, folder, glob, files));
                return;
            }
        }
        // Among tables that are alike, the first becomes the fact table. So copies go last.
        List<PathPattern> ordered = patterns.keySet().stream()
                .sorted(Comparator.comparing(pattern -> pattern.isCopyOfAny(patterns.keySet())))
                .toList();
        ordered.forEach(pattern -> {
            List<Path> alike = patterns.getOrDefault(pattern, List.of());
            // A folder that was made for one table is named for it, and its files may be called anything.
            boolean ownFolder = patterns.size() == 1
                    && !PathPattern.isGenericName(folderName)
                    && (!folder.equals(alike.get(0).getParent()) || (alone && !given.contains(folder)));
            String name =
                    ownFolder || PathPattern.isGenericName(pattern.tableName()) ? folderName : pattern.tableName();
            boolean series = pattern.varies() && (complete || alike.size() > 1);
            if (series && shareColumns(sample(alike, SAMPLED_FILES), false)) {
                Optional<String> glob = alone && patterns.size() == 1
                        ? Optional.of("")
                        : pattern.globs(alike.stream().map(folder::relativize).toList()).stream()
                                .filter(candidate -> selects(folder, candidate, alike))
                                .findFirst();
                if (glob.isPresent()) {
                    List<Path> some = sample(alike, SAMPLED_FILES);
                    if (!shareColumns(some, true)) {
                        notes.add(
                                "The files of " + name
                                        + " differ in their columns. A column is NULL where a file lacks it, so look for one that was renamed.");
                    }
                    groups.add(new FileGroup(name, folder, glob.get(), alike));
                    return;
                }
            }
            for (Path file : alike) {
                Path below = folder.relativize(file).resolveSibling(PathPattern.baseName(file));
                groups.add(FileGroup.of(alike.size() == 1 ? name : UniqueNames.snake(below.toString()), file));
            }
        });
    }

    /**
     * Files with different patterns are one table if they have the same columns, as north.csv and south.csv may. There
     * are two exceptions: lookup tables often share two or three columns, and a file whose name contains another's is a
     * copy.
     */
    private boolean areOneTable(Path folder, Map<PathPattern, List<Path>> patterns) {
        List<Path> some =
                sample(patterns.values().stream().map(alike -> alike.get(0)).toList(), SAMPLED_PATTERNS);
        if (some.stream().noneMatch(file -> folder.equals(file.getParent()))) {
            return shareColumns(some, false);
        }
        return patterns.keySet().stream().map(PathPattern::extension).distinct().count() == 1
                && some.stream().noneMatch(file -> isCopy(file, patterns))
                && shareColumns(some, true)
                && (columns(some.get(0)).size() > 3
                        || columns(some.get(0)).stream().map(ColumnRole::of).anyMatch(ColumnRole::isSummed));
    }

    private static boolean isCopy(Path file, Map<PathPattern, List<Path>> patterns) {
        String name = PathPattern.baseName(file);
        return patterns.values().stream()
                .filter(alike -> !alike.contains(file))
                .flatMap(List::stream)
                .anyMatch(other -> name.contains(PathPattern.baseName(other)));
    }

    /** Whether the files have the same columns, or most of them if not {@code exactly}. */
    private boolean shareColumns(List<Path> files, boolean exactly) {
        if (files.size() == 1) {
            return true;
        }
        Set<String> first = Set.of();
        for (Path file : files) {
            Set<String> own = columns(file);
            first = first.isEmpty() ? own : first;
            long shared = own.stream().filter(first::contains).count();
            if (exactly
                    ? own.isEmpty() || !own.equals(first)
                    : !own.isEmpty() && shared * 2 <= Math.min(own.size(), first.size())) {
                return false;
            }
        }
        return true;
    }

    private Set<String> columns(Path file) {
        return probed.computeIfAbsent(file, columnsOf);
    }

    private static List<Path> sample(List<Path> files, int size) {
        return files.size() <= size
                ? files
                : IntStream.range(0, size)
                        .mapToObj(index -> files.get((int) ((long) index * (files.size() - 1) / (size - 1))))
                        .toList();
    }

    /** Whether a glob would match these files and nothing else. */
    private static boolean selects(Path folder, String glob, List<Path> files) {
        PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob.replace("**/", "{**/,}"));
        Set<Path> matched = new HashSet<>();
        List<Path> level = List.of(folder);
        int deepest = files.stream().mapToInt(Path::getNameCount).max().orElse(0);
        for (int depth = folder.getNameCount(); depth < deepest + (glob.contains("**") ? 3 : 0); depth++) {
            level = level.stream()
                    .filter(Files::isDirectory)
                    .flatMap(parent -> children(parent).stream())
                    .toList();
            level.stream()
                    .filter(path -> matcher.matches(folder.relativize(path)))
                    .forEach(matched::add);
        }
        return matched.equals(Set.copyOf(files));
    }

    private boolean isData(Path file) {
        String extension = PathPattern.extension(file);
        if (!Files.isRegularFile(file)
                || (DOCUMENTATION.matcher(PathPattern.baseName(file)).matches()
                        && Set.of("", ".txt").contains(extension))) {
            return false;
        }
        if (isDataExtension(extension) || isParquetWithoutExtension(file)) {
            return true;
        }
        // Excel keeps a file named ~$… beside each open one.
        if (OTHER_DATA.matcher(extension).matches()
                && !PathPattern.baseName(file).startsWith("~$")) {
            unread.add(file);
        }
        return false;
    }

    /** Hive gives its files no extension. */
    static boolean isParquetWithoutExtension(Path file) {
        if (isDataExtension(PathPattern.extension(file))) {
            return false;
        }
        try (InputStream input = Files.newInputStream(file)) {
            return new String(input.readNBytes(4), StandardCharsets.ISO_8859_1).equals("PAR1");
        } catch (IOException fault) {
            throw new GalenaException(ErrorCode.SOURCE_UNREADABLE, "Cannot read " + file + ": " + fault, fault);
        }
    }

    /** Lists a folder. It leaves out hidden names and marker files, as a table does, and also warehouses. */
    private static List<Path> children(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> !HiddenNames.isHidden(String.valueOf(entry.getFileName())))
                    .filter(entry -> !isMarker(entry))
                    .filter(entry -> !isWarehouse(entry))
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException fault) {
            throw new GalenaException(ErrorCode.SOURCE_UNREADABLE, "Cannot list " + folder + ": " + fault, fault);
        }
    }

    /** A marker is an empty file without a data extension. An empty data file is kept, and gets a note later. */
    private static boolean isMarker(Path entry) {
        return !isDataExtension(PathPattern.extension(entry))
                && Files.isRegularFile(entry)
                && entry.toFile().length() == 0;
    }

    static boolean isWarehouse(Path folder) {
        return Files.exists(folder.resolve("catalog.db")) && Files.exists(folder.resolve("locks"));
    }

    /** The extension has its dot, or is empty. */
    private static boolean isDataExtension(String extension) {
        return !extension.isEmpty() && FileFormats.isKnownExtension(extension.substring(1));
    }
}
