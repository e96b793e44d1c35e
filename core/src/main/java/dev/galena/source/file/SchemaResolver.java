package dev.galena.source.file;

import dev.galena.engine.Engine;
import dev.galena.source.MissingCsvSetting;
import dev.galena.source.SourceErrors;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Resolves one set of columns and types over all of a table's files. */
final class SchemaResolver {
    private final Engine engine;
    private final Map<String, Evidence> byName = new LinkedHashMap<>();

    /**
     * A column of the files. {@link ReadSettings} adds how it is read.
     *
     * @param partition whether every file takes it from a folder
     */
    record StoredColumn(String name, SqlType type, boolean partition) {}

    /** The types and notations that the files have for one column, each with the first file that has it. */
    private static final class Evidence {
        private final String name;
        private final Map<SqlType, String> typed = new LinkedHashMap<>();
        private final Map<SqlType, String> inferred = new LinkedHashMap<>();
        private final Set<SqlType> ofFolders = new HashSet<>();
        private final Map<ValueNotation, DataFile> notations = new EnumMap<>(ValueNotation.class);
        private int folders;

        Evidence(String name) {
            this.name = name;
        }
    }

    private SchemaResolver(Engine engine) {
        this.engine = engine;
    }

    /** The files' own columns in the order of first appearance, then those of folders by name. */
    static List<StoredColumn> resolve(Engine engine, List<DataFile> files, Map<String, SqlType> declaredByFoldedName) {
        SchemaResolver resolver = new SchemaResolver(engine);
        Set<FileLayout> layouts = Collections.newSetFromMap(new IdentityHashMap<>());
        Set<String> keys = new TreeSet<>(Comparator.comparing(Sql::fold));
        Set<Set<String>> keySets = new HashSet<>();
        for (DataFile file : files) {
            boolean newKeys = keySets.add(file.source().partition().keySet());
            if (newKeys) {
                file.folders().forEach(folder -> keys.add(PartitionColumns.key(folder)));
            }
            if (layouts.add(file.layout()) || keySets.size() > 1) {
                file.layout().columns().forEach(column -> resolver.add(file, column));
            }
        }
        keys.forEach(resolver::evidence);
        for (DataFile file : files) {
            file.source().partition().keySet().forEach(key -> resolver.evidence(key).folders++);
            file.folderTypes()
                    .forEach((key, type) -> resolver.evidence(key).ofFolders.add(type));
        }
        List<StoredColumn> resolved = new ArrayList<>();
        resolver.byName.forEach((name, evidence) -> {
            SqlType type =
                    Optional.ofNullable(declaredByFoldedName.get(name)).orElseGet(() -> resolver.infer(evidence));
            resolver.requireUnambiguous(evidence, type);
            resolved.add(new StoredColumn(evidence.name, type, evidence.folders == files.size()));
        });
        return resolved;
    }

    private Evidence evidence(String name) {
        return byName.computeIfAbsent(Sql.fold(name), folded -> new Evidence(name));
    }

    private void add(DataFile file, FileLayout.Column column) {
        Evidence evidence = evidence(column.name());
        if (file.hasFolder(column.name()) || column.type().isEmpty()) {
            return;
        }
        SqlType type = column.type().get();
        (file.layout().holdsText() && !type.isNested() ? evidence.inferred : evidence.typed)
                .putIfAbsent(type, file.location());
        if (file.layout().holdsText()
                && (column.notation() != ValueNotation.PLAIN || ColumnConversion.isTemporal(type))) {
            evidence.notations.putIfAbsent(column.notation(), file);
        }
    }

    private SqlType infer(Evidence evidence) {
        Set<SqlType> ofText = new HashSet<>(evidence.inferred.keySet());
        if (!evidence.ofFolders.isEmpty()) {
            ofText.addAll(evidence.ofFolders.size() == 1 ? evidence.ofFolders : Set.of(SqlType.VARCHAR));
        }
        List<SqlType> types = new ArrayList<>(evidence.typed.keySet());
        if (!ofText.isEmpty() || types.isEmpty()) {
            types.add(ofText.stream()
                    .filter(wide -> ofText.stream().allMatch(type -> ColumnConversion.widens(type, wide)))
                    .findFirst()
                    .orElse(SqlType.VARCHAR));
        }
        try {
            return engine.widest(types);
        } catch (GalenaException fault) {
            Map<SqlType, String> all = new LinkedHashMap<>(evidence.typed);
            all.putAll(evidence.inferred);
            throw new GalenaException(
                    ErrorCode.SOURCE_UNREADABLE,
                    "The column \"" + evidence.name + "\" is "
                            + Sql.list(all.entrySet(), entry -> entry.getKey() + " in " + entry.getValue())
                            + ", and no type holds them all. Give it one under `columns`, such as VARCHAR.",
                    fault);
        }
    }

    private void requireUnambiguous(Evidence evidence, SqlType type) {
        Map<ValueNotation, DataFile> notations = evidence.notations;
        DataFile number = notations.get(ValueNotation.UNCLEAR_NUMBER);
        if (type.isNumber() && number != null) {
            throw unclear(
                    number,
                    evidence,
                    "[.,]",
                    "where the mark may start decimals or thousands",
                    "decimal",
                    "to \".\" or \",\"");
        }
        if (!ColumnConversion.isTemporal(type)) {
            return;
        }
        DataFile date = notations.get(ValueNotation.UNCLEAR_DATE);
        if (date != null) {
            throw unclearDate(date, evidence, "whose order of day and month is unclear");
        }
        List<DataFile> orders = Stream.of(ValueNotation.PLAIN, ValueNotation.DAY_FIRST, ValueNotation.MONTH_FIRST)
                .map(notations::get)
                .filter(Objects::nonNull)
                .toList();
        if (orders.size() > 1) {
            throw unclearDate(
                    orders.get(1),
                    evidence,
                    "whose dates are in another order than in " + orders.get(0).location());
        }
        for (ValueNotation guessed : List.of(ValueNotation.DAY_FIRST, ValueNotation.MONTH_FIRST)) {
            DataFile other = notations.get(guessed);
            if (other != null && notations.containsKey(ValueNotation.DATE_FORMAT)) {
                throw SourceErrors.unreadable(
                        other.location(),
                        "the column \"" + evidence.name + "\" has dates that do not fit `date_format`. Fix the file.");
            }
        }
    }

    private GalenaException unclearDate(DataFile file, Evidence column, String doubt) {
        return column.inferred.containsKey(SqlType.TIMESTAMP)
                ? unclear(file, column, ".", doubt, "timestamp_format", "to a pattern such as dd/MM/yyyy HH:mm")
                : unclear(file, column, ".", doubt, "date_format", "to a pattern such as dd/MM/yyyy");
    }

    private GalenaException unclear(
            DataFile file, Evidence column, String pattern, String doubt, String setting, String values) {
        return SourceErrors.unclear(
                file.location(),
                BadValueLocator.firstMatch(engine, file, column.name, pattern) + " in the column \"" + column.name
                        + "\", "
                        + doubt
                        + ". Set `" + setting + "` " + values
                        + " in the table's `csv` settings, or declare the column as VARCHAR.",
                new MissingCsvSetting(setting));
    }
}
