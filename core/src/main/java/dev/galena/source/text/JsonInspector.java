package dev.galena.source.text;

import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import dev.galena.source.file.ValueNotation;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads each JSON file whole to find its keys and their types. */
final class JsonInspector {
    private static final int HEAD_CHARACTERS = 1 << 10;
    private static final Set<String> NUMBERS = Set.of("BIGINT", "UBIGINT", "HUGEINT", "DOUBLE");
    private static final Set<String> CONTAINERS = Set.of("OBJECT", "ARRAY");

    private final Engine engine;
    private final TableDefinition.Csv settings;
    private final Map<SourceFile, FileMetadata> metadata = new HashMap<>();

    /** A key of one file, and the kinds of JSON value that it has besides null. */
    private record Key(String name, Set<String> kinds) {}

    private JsonInspector(Engine engine, TableDefinition.Csv settings) {
        this.engine = engine;
        this.settings = settings;
    }

    static Map<SourceFile, FileMetadata> inspect(Engine engine, List<SourceFile> files, TableDefinition.Csv settings) {
        JsonInspector inspector = new JsonInspector(engine, settings);
        files.forEach(JsonInspector::requireFinished);
        FileBatches.group(files, file -> "format = 'auto', " + TextDecoder.compression(file.local()))
                .forEach((options, alike) ->
                        FileBatches.run(alike, batch -> inspector.profile(options, batch), (file, fault) -> {
                            ErrorLineLocator.requireJson(file);
                            throw SourceErrors.unreadable(file.location(), fault, "");
                        }));
        return inspector.metadata;
    }

    private static void requireFinished(SourceFile file) {
        String head = TextDecoder.head(file, HEAD_CHARACTERS);
        if (head.matches("(?s).?\0[^\0].*")) {
            throw TextDecoder.needsEncoding(file, "it is not UTF-8 text.");
        }
        TextDecoder.requireFinished(file);
        // DuckDB accepts an array that is cut short after a comma, so arrays are checked here.
        if (head.replace('\uFEFF', ' ').strip().startsWith("[")) {
            ErrorLineLocator.requireJson(file);
        }
    }

    private void profile(String options, List<SourceFile> files) {
        Map<SourceFile, List<Key>> keys = keys(options, files);
        FileBatches.group(files, file -> keys.getOrDefault(file, List.of())).forEach((shared, alike) -> {
            List<String> names = shared.stream().map(Key::name).toList();
            if (names.stream().map(Sql::fold).distinct().count() < names.size() || names.contains("")) {
                throw new GalenaException(
                        ErrorCode.SOURCE_UNREADABLE, "a key is empty, or two differ only in case, among " + names);
            }
            FileLayout untyped =
                    TextFileProfile.untyped(TableDefinition.Format.JSON, options + ", records = true", names);
            if (names.isEmpty()) {
                alike.forEach(file -> metadata.put(file, new FileMetadata(untyped, 0)));
                return;
            }
            List<TextFileProfile> profiles = TextFileProfile.of(
                    engine, untyped, alike, settings, TextFileProfile.Mark.NONE, firstValue -> "false");
            for (int index = 0; index < alike.size(); index++) {
                SourceFile file = alike.get(index);
                Map<String, SqlType> nested =
                        shared.stream().anyMatch(JsonInspector::isNested) ? nestedTypes(options, file) : Map.of();
                List<FileLayout.Column> columns = new ArrayList<>();
                for (Key key : shared) {
                    columns.add(column(key, profiles.get(index).candidates().get(columns.size()), nested));
                }
                metadata.put(
                        file,
                        new FileMetadata(
                                new FileLayout(untyped.format(), untyped.options(), columns),
                                profiles.get(index).rows()));
            }
        });
    }

    private Map<SourceFile, List<Key>> keys(String options, List<SourceFile> files) {
        SqlWithFiles sql = SourceFile.sqlList(files)
                .map(paths -> "SELECT file, name, string_agg(DISTINCT kind, ' ') FILTER (kind <> 'NULL') FROM ("
                        + "SELECT file, unnest(names) AS name, unnest(kinds) AS kind, generate_subscripts(names, 1) AS place"
                        + " FROM (SELECT DISTINCT " + FileLayout.FILE_INDEX
                        + " AS file, CASE WHEN starts_with(ltrim(json), '{')"
                        + " THEN json_keys(json) ELSE error('a row is not an object: ' || left(json, 50)) END AS names,"
                        + " json_type(json, '$.*') AS kinds FROM read_json_objects("
                        + paths + ", hive_partitioning = false, " + options
                        + "))) GROUP BY file, name ORDER BY file, max(place), name");
        Map<SourceFile, List<Key>> keys = new HashMap<>();
        FileBatches.query(engine, sql, row -> {
                    String kinds = row.getString(3);
                    return Map.entry(
                            files.get(row.getInt(1)),
                            new Key(row.getString(2), kinds == null ? Set.of() : Set.of(kinds.split(" ", -1))));
                })
                .forEach(entry -> keys.computeIfAbsent(entry.getKey(), file -> new ArrayList<>())
                        .add(entry.getValue()));
        return keys;
    }

    private static boolean isNested(Key key) {
        return key.kinds().size() == 1 && CONTAINERS.containsAll(key.kinds());
    }

    private Map<String, SqlType> nestedTypes(String options, SourceFile file) {
        try (Session session = engine.session()) {
            return session
                    .describe("FROM read_json(" + session.declare(SourceFile.sqlList(List.of(file))) + ", " + options
                            + ", hive_partitioning = false, records = true, sample_size = -1, dateformat = 'iso',"
                            + " timestampformat = 'iso')")
                    .stream()
                    .collect(Collectors.toMap(Field::name, Field::type));
        }
    }

    private static FileLayout.Column column(Key key, int bits, Map<String, SqlType> nested) {
        if (isNested(key)) {
            return new FileLayout.Column(
                    key.name(), Optional.of(nested.getOrDefault(key.name(), TextConversion.JSON)), ValueNotation.PLAIN);
        }
        int allowed = 0;
        if (key.kinds().isEmpty()) {
            allowed = TypeInference.ANYTHING;
        } else if (NUMBERS.containsAll(key.kinds())) {
            allowed = TypeInference.BIGINT | TypeInference.HUGEINT | TypeInference.DOUBLE;
        } else if (key.kinds().equals(Set.of("BOOLEAN"))) {
            allowed = TypeInference.BOOLEAN;
        } else if (key.kinds().equals(Set.of("VARCHAR"))) {
            allowed = TypeInference.JSON_STRING;
        }
        return TypeInference.column(key.name(), bits & allowed, Optional.empty(), false);
    }
}
