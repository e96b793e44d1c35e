package dev.galena.init;

import dev.galena.model.yaml.YamlQuoting;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A table's entry in galena.yaml. Settings and column types are added as its files are examined. */
final class TableDraft {
    private final String name;
    private final String path;
    private final boolean parquetWithoutExtension;
    private final List<String> partitions = new ArrayList<>();
    private final Map<String, Line> csv = new LinkedHashMap<>();
    private final Map<String, Line> columns = new LinkedHashMap<>();
    private final Map<String, Line> computed = new LinkedHashMap<>();

    private record Line(String yaml, String why) {}

    TableDraft(String name, String path, boolean parquetWithoutExtension) {
        this.name = name;
        this.path = path;
        this.parquetWithoutExtension = parquetWithoutExtension;
    }

    String name() {
        return name;
    }

    String path() {
        return path;
    }

    boolean hasSetting(String key) {
        return csv.containsKey(key);
    }

    /** Adds a {@code csv} setting. The value of {@code nulls} is a comma-separated list. */
    void set(String key, String value, String why) {
        String yaml = key.equals("nulls")
                ? List.of(value.split(",", -1)).stream()
                        .map(YamlQuoting::quoted)
                        .toList()
                        .toString()
                : YamlQuoting.scalar(value);
        csv.put(key, new Line(yaml, why));
    }

    void partitionBy(List<String> keys) {
        partitions.addAll(keys);
    }

    void declare(String column, SqlType type, String why) {
        columns.put(column, new Line(YamlQuoting.scalar(type.name()), why));
    }

    void compute(String column, String sql) {
        computed.put(column, new Line(YamlQuoting.scalar(sql), ""));
    }

    void write(YamlWriter yaml, String comment) {
        yaml.line(1, YamlQuoting.scalar(name) + ":", comment);
        yaml.entry(2, "path", path, "");
        if (parquetWithoutExtension) {
            yaml.entry(2, "format", "parquet", "the files' names do not say so");
        }
        if (!partitions.isEmpty()) {
            yaml.line(2, "partitions: " + partitions, "what the folders' names are");
        }
        write(yaml, "csv", csv);
        write(yaml, "columns", columns);
        write(yaml, "computed", computed);
    }

    private static void write(YamlWriter yaml, String section, Map<String, Line> lines) {
        if (!lines.isEmpty()) {
            yaml.line(2, section + ":");
            lines.forEach((key, line) -> yaml.line(3, YamlQuoting.scalar(key) + ": " + line.yaml(), line.why()));
        }
    }
}
