package dev.galena.source.parquet;

import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceFile;
import dev.galena.source.file.FileLayout;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The columns of a Parquet file that may hold old values in Spark's {@link LegacyCalendar}.
 *
 * @param affected for each date and timestamp of the schema in order, nested ones included, whether it may hold such
 *     values
 * @param writer the zone that the file was written in
 */
public record LegacyCalendarColumns(List<Boolean> affected, ZoneId writer) {
    private static final String SPARK = "org.apache.spark.";

    /**
     * Which values Spark wrote in the legacy calendar. It uses today's for dates from 3.0 on, and for INT96 from 3.1.
     */
    private record WriterMetadata(Path path, boolean dates, boolean int96, Optional<String> zone) {}

    /** The files that have such columns. A file whose statistics show only later values has none. */
    public static Map<Path, LegacyCalendarColumns> find(Engine engine, List<SourceFile> files, ZoneId modelZone) {
        String version = sparkProperty("version");
        List<WriterMetadata> legacy = FileBatches.query(
                engine,
                SourceFile.sqlList(files)
                        .map(paths -> "FROM (SELECT file_name, " + version + " < '3.0.0' OR "
                                + sparkProperty("legacyDateTime")
                                + " IS NOT NULL AS dates, "
                                + version + " < '3.1.0' OR " + sparkProperty("legacyINT96") + " IS NOT NULL AS int96, "
                                + sparkProperty("timeZone")
                                + " FROM parquet_kv_metadata(" + paths + ") GROUP BY file_name HAVING " + version
                                + " IS NOT NULL) WHERE dates OR int96"),
                row -> new WriterMetadata(
                        Path.of(row.getString(1)),
                        row.getBoolean(2),
                        row.getBoolean(3),
                        Optional.ofNullable(row.getString(4))));
        if (legacy.isEmpty()) {
            return Map.of();
        }
        Map<Path, WriterMetadata> metadata = new HashMap<>();
        legacy.forEach(own -> metadata.put(own.path(), own));
        record Leaf(Path path, boolean int96, boolean old) {}
        Map<Path, LegacyCalendarColumns> found = new HashMap<>();
        FileBatches.group(
                        FileBatches.query(
                                engine,
                                SourceFile.sqlList(files.stream()
                                                .filter(file -> metadata.containsKey(file.local()))
                                                .toList())
                                        .map(LegacyCalendarColumns::leaves),
                                row -> new Leaf(Path.of(row.getString(1)), row.getBoolean(2), row.getBoolean(3))),
                        Leaf::path)
                .forEach((path, leaves) -> {
                    WriterMetadata own = Objects.requireNonNull(metadata.get(path));
                    List<Boolean> affected = leaves.stream()
                            .map(leaf -> leaf.int96() ? own.int96() : own.dates() && leaf.old())
                            .toList();
                    if (affected.contains(true)) {
                        found.put(
                                path,
                                new LegacyCalendarColumns(
                                        affected,
                                        own.zone()
                                                .map(LegacyCalendarColumns::zone)
                                                .orElse(modelZone)));
                    }
                });
        return found;
    }

    private static String sparkProperty(String key) {
        return "any_value(CAST(value AS VARCHAR)) FILTER (CAST(key AS VARCHAR) = " + Sql.text(SPARK + key) + ")";
    }

    /** Like Spark, it reads a zone that Java does not know as UTC. */
    private static ZoneId zone(String id) {
        try {
            return ZoneId.of(id, ZoneId.SHORT_IDS);
        } catch (DateTimeException unknown) {
            return ZoneId.of("UTC");
        }
    }

    /**
     * A query with a row for each date and timestamp column: its file, whether it is INT96, and whether it may hold old
     * values. Timestamps without a zone are never affected.
     */
    private static String leaves(String paths) {
        return "SELECT file_name, type = 'INT96', coalesce(logical_type, '') NOT LIKE '%isAdjustedToUTC=0%' AND"
                + " coalesce(least < CASE duckdb_type WHEN 'DATE' THEN "
                + Sql.text(LegacyCalendar.SAME_DATES.toString())
                + " ELSE '"
                + LegacyCalendar.SAME_INSTANTS
                        .atZone(ZoneId.of("UTC"))
                        .toLocalDate()
                        .plusDays(1)
                + "' END, true) FROM (SELECT *, row_number() OVER (PARTITION BY file_name ORDER BY column_id) - 1 AS leaf"
                + " FROM parquet_schema(" + paths + ") WHERE type IS NOT NULL) LEFT JOIN (SELECT file_name,"
                + " column_id AS leaf, min(CASE WHEN stats_null_count = num_values THEN '9999'"
                + " WHEN regexp_matches(stats_min_value, '^\\d{4}-\\d\\d-\\d\\d($| \\d)') THEN stats_min_value ELSE '' END)"
                + " AS least FROM parquet_metadata(" + paths + ") GROUP BY ALL) USING (file_name, leaf)"
                + " WHERE duckdb_type = 'DATE' OR duckdb_type LIKE 'TIMESTAMP%' ORDER BY file_name, leaf";
    }

    /** The SQL for each column that needs it, by position. */
    public Map<Integer, String> decodings(Session session, List<Field> fields) {
        Iterator<Boolean> leaves = affected.iterator();
        Map<Integer, String> decodings = new HashMap<>();
        for (int position = 0; position < fields.size(); position++) {
            String sql = NestedValues.map(
                    session,
                    FileLayout.alias(position),
                    fields.get(position).type(),
                    (value, type) -> decode(value, type, leaves));
            if (!sql.equals(FileLayout.alias(position))) {
                decodings.put(position, sql);
            }
        }
        return decodings;
    }

    private String decode(String value, SqlType type, Iterator<Boolean> leaves) {
        if (!(type.equals(SqlType.DATE) || type.name().startsWith("TIMESTAMP"))
                || !leaves.hasNext()
                || !leaves.next()) {
            return value;
        }
        return type.equals(SqlType.DATE) ? LegacyCalendar.date(value) : LegacyCalendar.instant(value, type, writer);
    }
}
