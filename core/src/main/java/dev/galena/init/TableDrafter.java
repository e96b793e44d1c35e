package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.model.RemoteUri;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.source.file.HeaderNames;
import dev.galena.source.lake.LakePath;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Drafts and profiles a table for each group of files under the given paths, with the settings and types that its
 * values need.
 */
final class TableDrafter {
    private static final Set<String> OFTEN_NOT_TABLES = Set.of(".txt", ".json");
    private static final String HIVE_NULL = "\\N";
    private static final int MAX_CODE_LENGTH = 4;

    private final Path project;
    private final DraftReader reader;
    private final TableProfiler profiler;
    private final List<String> notes;

    TableDrafter(Path project, DraftReader reader, Session session, List<String> notes) {
        this.project = project;
        this.reader = reader;
        this.notes = notes;
        profiler = new TableProfiler(session);
    }

    List<TableProfile> read(List<Path> paths, List<String> uris, UniqueNames names, Consumer<String> progress) {
        TableDiscovery discovery = new TableDiscovery(project, this::columnsOf, notes);
        List<FileGroup> groups = discovery.find(paths);
        long largest = groups.stream().mapToLong(FileGroup::bytes).max().orElse(0);
        List<TableProfile> profiles = new ArrayList<>();
        for (FileGroup group : groups) {
            TableDraft draft = draft(claim(names, group.name()), group);
            progress.accept("Reading " + draft.name());
            try {
                profiles.add(profile(draft, group));
            } catch (GalenaException fault) {
                boolean stray = group.files().size() == 1
                        && !paths.contains(group.root())
                        && group.bytes() < largest
                        && OFTEN_NOT_TABLES.contains(
                                PathPattern.extension(group.files().get(0)));
                if (!fault.code().isUnreadableTable() || (group.bytes() > 0 && !stray)) {
                    throw fault;
                }
                notes.add("Left out " + draft.path()
                        + (group.bytes() == 0 ? ", which is empty." : ". " + fault.getMessage()));
            }
        }
        discovery
                .lakeTables()
                .forEach(path -> profiles.add(readWhole(path.toString(), modelPath(path), names, progress)));
        uris.forEach(uri -> profiles.add(readWhole(uri, uri, names, progress)));
        if (profiles.stream().allMatch(profile -> profile.columns().isEmpty())) {
            throw new GalenaException(
                    ErrorCode.SOURCE_MISSING,
                    ("There are no rows of Parquet, CSV or JSON in "
                                    + Stream.concat(paths.stream().map(Path::toString), uris.stream())
                                            .collect(Collectors.joining(", "))
                                    + ". " + String.join(" ", notes))
                            .strip());
        }
        return profiles;
    }

    private static String claim(UniqueNames names, String wanted) {
        String name = wanted.isEmpty() ? "data" : wanted;
        return names.claim(Character.isDigit(name.charAt(0)) ? "t_" + name : name);
    }

    /** Profiles a table that is taken as it is: one with a log, or a remote one. */
    private TableProfile readWhole(String location, String path, UniqueNames names, Consumer<String> progress) {
        String name = LakePath.tableOf(location.replace(File.separatorChar, '/'))
                .replaceFirst("(/[^/]*\\*.*|/+)$", "")
                .replaceAll(".*/|\\.(parquet|csv|jsonl?)$", "");
        TableDraft draft = new TableDraft(claim(names, UniqueNames.snake(name)), path.isEmpty() ? "." : path, false);
        progress.accept("Reading " + draft.name());
        Table table = reader.open(draft, false);
        table.schema().columns().stream()
                .filter(column -> !column.isSupported())
                .forEach(column ->
                        notes.add(draft.name() + "." + column.name() + " is of a type that Galena does not read."));
        if (RemoteUri.parse(path).isEmpty()) {
            return profiler.profile(draft, table, false);
        }
        List<SourceFile> sample = TableProfiler.sample(table.files());
        if (sample.size() < table.files().size()) {
            notes.add("Of " + draft.name() + ", only " + CountFormatter.count(sample.size(), "file")
                    + " could be looked at. Its counts are those of that sample.");
        }
        return profiler.profile(draft, table, table.scan(sample), false);
    }

    private Set<String> columnsOf(Path file) {
        FileGroup group = FileGroup.of("file", file);
        try {
            return reader.open(draft(group.name(), group), isText(group)).schema().names().stream()
                    .map(HeaderNames::normalize)
                    .collect(Collectors.toSet());
        } catch (GalenaException fault) {
            if (!fault.code().isUnreadableTable()) {
                throw fault;
            }
            // The error is reported later, when the file's table is read.
            return Set.of();
        }
    }

    private TableDraft draft(String name, FileGroup group) {
        String root = modelPath(group.root());
        String path = group.glob().isEmpty() ? root : root.isEmpty() ? group.glob() : root + "/" + group.glob();
        return new TableDraft(name, path, group.files().stream().anyMatch(TableDiscovery::isParquetWithoutExtension));
    }

    /**
     * The path as galena.yaml has it. It is relative if it is in or beside the project, so that both can be moved
     * together.
     */
    private String modelPath(Path path) {
        try {
            Path parent = project.getParent();
            // If the project is reached through a link, ".." is not the parent that its path shows.
            boolean beside = parent != null
                    && parent.getNameCount() > 1
                    && path.startsWith(parent)
                    && Files.exists(project)
                    && Files.isSameFile(project.resolve(".."), parent);
            return (path.startsWith(project) || beside ? project.relativize(path) : path)
                    .toString()
                    .replace(File.separatorChar, '/');
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private static boolean isText(FileGroup group) {
        return group.files().stream()
                .anyMatch(file -> PathPattern.extension(file).matches("\\.(.sv|txt|.*json.?)"));
    }

    private TableProfile profile(TableDraft draft, FileGroup group) {
        boolean text = isText(group);
        Table table = reader.open(draft, text);
        List<String> folders = dateFolders(group);
        if (!folders.isEmpty()
                && table.schema().columns().stream()
                        .noneMatch(column -> folders.contains(Sql.fold(column.name()))
                                || column.type().equals(SqlType.DATE)
                                || column.type().isTimestamp())) {
            draft.partitionBy(folders);
            table = reader.open(draft, text);
        }
        TableProfile profile = profiler.profile(draft, table, text);
        List<String> nullWords = nullWords(profile);
        if (!nullWords.isEmpty()
                && !draft.hasSetting("nulls")
                && PathPattern.extension(group.files().get(0)).matches("\\.(.sv|txt)")) {
            profile = readAsNull(profile, nullWords);
        }
        if (declareQuotedNumbers(profile)) {
            profile = profiler.profile(draft, reader.open(draft, text), text);
        }
        for (ColumnProfile column : profile.columns()) {
            declareType(profile, column);
        }
        if (draft.hasSetting("totals")) {
            notes.add("In the table " + draft.name() + ", " + DraftReader.TOTALS_LEFT_OUT + ": see `totals`.");
        }
        noteCopies(profile);
        return profile;
    }

    private TableProfile readAsNull(TableProfile before, List<String> words) {
        TableDraft draft = before.draft();
        draft.set("nulls", "," + String.join(",", words), "found among numbers or dates");
        TableProfile after = profiler.profile(draft, reader.open(draft, before.text()), before.text());
        // The setting replaces the default, under which Hive's \N was NULL.
        if (holds(after, HIVE_NULL) && !holds(before, HIVE_NULL)) {
            return readAsNull(
                    before, Stream.concat(words.stream(), Stream.of(HIVE_NULL)).toList());
        }
        notes.add("In the table " + draft.name() + ", " + String.join(" and ", words) + " is read as NULL.");
        return after;
    }

    private static boolean holds(TableProfile profile, String nullWord) {
        return profile.columns().stream()
                .anyMatch(column -> column.texts().nullWords().contains(nullWord));
    }

    /** The keys of folders that are named by a date alone, such as 2024/01/05. */
    private static List<String> dateFolders(FileGroup group) {
        Map<String, List<String>> layouts = Map.of(
                "(19|20)\\d\\d/\\d\\d?/\\d\\d?/[^/]+", List.of("year", "month", "day"),
                "(19|20)\\d\\d/\\d\\d?/[^/]+", List.of("year", "month"),
                "(19|20)\\d\\d(-?\\d\\d){1,2}/[^/]+", List.of("dt"));
        return layouts.entrySet().stream()
                .filter(layout -> group.files().stream()
                        .allMatch(file -> group.root()
                                .relativize(file)
                                .toString()
                                .replace(File.separatorChar, '/')
                                .matches(layout.getKey())))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(List.of());
    }

    /**
     * The words for NULL that are all that keeps a column from being numbers or dates. A word is left out if it may be
     * a real value in another column, as NA is beside EU.
     */
    private static List<String> nullWords(TableProfile profile) {
        return profile.columns().stream()
                .filter(column -> column.texts().numberOrDateCount() > 0
                        && column.texts().otherValue().isEmpty())
                .flatMap(column -> column.texts().nullWords().stream())
                .distinct()
                .filter(word -> profile.columns().stream()
                        .map(ColumnProfile::texts)
                        .noneMatch(texts -> texts.otherValue().isPresent()
                                && texts.nullWords().contains(word)
                                && word.matches("NA|None|-")
                                && (!word.equals("NA") || texts.maxLength() <= MAX_CODE_LENGTH)))
                .sorted()
                .toList();
    }

    /**
     * Declares the text columns that hold only numbers, and returns whether there were any. JSON and Parquet often hold
     * money as text, to keep its digits.
     */
    private boolean declareQuotedNumbers(TableProfile profile) {
        boolean declared = false;
        for (ColumnProfile column : profile.columns()) {
            if (column.isText()
                    && column.role().isMeasured()
                    && column.texts().numberOrDateCount() == column.nonNullCount()) {
                int scale = profiler.scaleOfText(profile, column);
                if (scale != ColumnProfile.Numbers.NO_EXACT_SCALE) {
                    SqlType type = scale == 0 && !column.role().isMoney() ? SqlType.BIGINT : decimal(profile, scale);
                    profile.draft().declare(column.name(), type, "written as text; every value fits");
                    declared = true;
                }
            }
        }
        return declared;
    }

    /**
     * A later text file with more decimals is refused, but a Parquet file would be rounded. So Parquet gets spare
     * decimals.
     */
    private static SqlType decimal(TableProfile profile, int scale) {
        return SqlType.decimal(18, Math.max(scale, profile.text() ? 2 : 4));
    }

    private void declareType(TableProfile profile, ColumnProfile column) {
        String where = profile.name() + "." + column.name();
        if (column.isText() && column.texts().leadingZeros() && column.role() != ColumnRole.CALENDAR) {
            profile.draft().declare(column.name(), SqlType.VARCHAR, "keeps its leading zeros");
        } else if (column.type().equals(SqlType.DOUBLE) && column.role().isMoney()) {
            int scale = column.numbers().scale();
            if (scale == ColumnProfile.Numbers.NO_EXACT_SCALE) {
                notes.add(where + " stays DOUBLE, since not every value fits a DECIMAL. Its sums are not exact.");
            } else {
                profile.draft().declare(column.name(), decimal(profile, scale), "exact; every value fits");
            }
        } else if (column.hasNonNumericValues()) {
            notes.add(where + " is not measured, since it holds text such as "
                    + Sql.text(column.texts().otherValue().orElseThrow())
                    + ". Fix those values, list them under `nulls`, or add a computed column.");
        } else if (column.isText()
                && column.role().isMeasured()
                && column.texts().otherValue().isEmpty()) {
            notes.add(where + " is not measured, since it is read as text. Declare its type under `columns`, and see"
                    + " `nulls` and `decimal` under `csv`.");
        }
    }

    private void noteCopies(TableProfile profile) {
        Map<List<Object>, SourceFile> seen = new HashMap<>();
        for (SourceFile file : profile.table().files()) {
            SourceFile first = seen.putIfAbsent(List.of(file.hash(), file.partition()), file);
            if (first != null && file.bytes() > 0) {
                notes.add(file.location() + " is the same as " + first.location() + ", and " + profile.name()
                        + " has the rows of both. If it is a copy, move it away.");
                return;
            }
        }
    }
}
