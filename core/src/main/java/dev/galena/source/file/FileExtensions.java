package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.source.SourceErrors;
import dev.galena.sql.Sql;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a file's format from its name. */
final class FileExtensions {
    private static final Pattern EXTENSION = Pattern.compile(".*?\\.([^.]+)(\\.gz)?");

    private FileExtensions() {}

    static TableDefinition.Format formatOf(String location) {
        Matcher name = EXTENSION.matcher(Sql.fold(location.substring(location.lastIndexOf('/') + 1)));
        return switch (name.matches() ? name.group(1) : "") {
            case "parquet", "parq", "pq" -> TableDefinition.Format.PARQUET;
            case "csv", "tsv", "txt" -> TableDefinition.Format.CSV;
            case "json", "jsonl", "ndjson" -> TableDefinition.Format.JSON;
            default ->
                throw SourceErrors.unreadable(
                        location,
                        "its name does not say what it holds. Set the table's `format` to parquet, csv or json;"
                                + " if it is not data, move it away or narrow `path` with a glob.");
        };
    }
}
