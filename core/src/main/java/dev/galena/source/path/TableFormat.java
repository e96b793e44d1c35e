package dev.galena.source.path;

import dev.galena.source.SourceErrors;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.storage.FileSystem;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The table formats, whose metadata says which of the files in their folder hold current rows. Each is recognised by
 * file and folder names alone.
 */
public enum TableFormat {
    DELTA("a Delta Lake table"),
    ICEBERG("an Iceberg table"),
    HUDI("a Hudi table"),
    PAIMON("a Paimon table"),
    HIVE_ACID("a Hive ACID table"),
    STREAMING_SINK("a Spark streaming sink");

    /**
     * The subfolders that may mark a table format. They are probed for where a folder is too large to list, or may not
     * be listed.
     */
    static final List<String> MARKERS = List.of("_delta_log", ".hoodie", "_spark_metadata", "metadata", "schema");

    /** The name of a file that Hive wrote before its table became transactional. */
    static final Pattern HIVE_FILE = Pattern.compile("\\d+_\\d+(_copy_\\d+)?(\\..*)?");

    private static final Pattern ICEBERG_METADATA =
            Pattern.compile("(v\\d+|\\d{5}-.+|\\d+-\\p{XDigit}{8}-[-\\p{XDigit}]{27})(\\.gz)?\\.metadata\\.json(\\.gz)?"
                    + "|version-hint\\.text");
    private static final Pattern PAIMON_SCHEMA = Pattern.compile("schema-\\d+");
    private static final Pattern ACID_FOLDER =
            Pattern.compile("(?:base|(?:delete_)?delta_\\d+)_(\\d+)(_\\d+)?(_v\\d+)?");
    private static final Pattern ACID_FILE =
            Pattern.compile("bucket_\\d+(_\\d+)?|\\d{6}_\\d+|_orc_acid_version|_metadata_acid");

    private final String phrase;

    TableFormat(String phrase) {
        this.phrase = phrase;
    }

    /**
     * The format of a folder, if it has one.
     *
     * @param names the names in the folder, hidden ones too
     * @param namesIn lists the subfolder with one of those names; it returns nothing for a file
     */
    static Optional<TableFormat> of(Collection<String> names, Function<String, Collection<String>> namesIn) {
        for (String name : names) {
            Optional<TableFormat> format = switch (name) {
                case "_delta_log" -> Optional.of(DELTA);
                case ".hoodie" -> Optional.of(HUDI);
                case "_spark_metadata" -> Optional.of(STREAMING_SINK);
                case "metadata" -> ICEBERG.when(holds(namesIn.apply(name), ICEBERG_METADATA));
                case "schema" -> PAIMON.when(holds(namesIn.apply(name), PAIMON_SCHEMA));
                default -> HIVE_ACID.when(isAcidFolder(name, namesIn));
            };
            if (format.isPresent()) {
                return format;
            }
        }
        return Optional.empty();
    }

    /** Delta Lake or Iceberg, if a folder is such a table. It does not list the folder, which may be large. */
    public static Optional<TableFormat> withLogAt(FileSystem fileSystem, String folder) {
        List<String> markers = List.of("_delta_log", "metadata/version-hint.text", "metadata");
        List<String> existing = fileSystem.existing(
                markers.stream().map(name -> folder + "/" + name).toList());
        // A table that has both logs is a Delta table, of which the Iceberg one is a later copy.
        return DELTA.when(existing.contains(folder + "/" + markers.get(0)))
                .or(() -> ICEBERG.when(existing.contains(folder + "/" + markers.get(1))
                        || (!existing.isEmpty() && holds(fileSystem.names(folder + "/metadata"), ICEBERG_METADATA))));
    }

    /** Whether a file is named as Iceberg names its metadata. */
    public static boolean isIcebergMetadata(String name) {
        return ICEBERG_METADATA.matcher(name).matches() && name.contains(".metadata.json");
    }

    /** Such as "an Iceberg table". */
    public String phrase() {
        return phrase;
    }

    /** The format that is mentioned in the names of a metastore table's provider, type and classes. */
    public static Optional<TableFormat> mentionedIn(String names) {
        String folded = Sql.fold(names).replace("hoodie", "hudi");
        return Stream.of(DELTA, ICEBERG, HUDI, PAIMON)
                .filter(format -> folded.contains(Sql.fold(format.name())))
                .findFirst();
    }

    private Optional<TableFormat> when(boolean found) {
        return found ? Optional.of(this) : Optional.empty();
    }

    /**
     * Hive pads its numbers to seven digits. Other numbers might be dates, as in {@code base_20240101}, so such a
     * folder must also hold ACID files.
     */
    private static boolean isAcidFolder(String name, Function<String, Collection<String>> namesIn) {
        if (!name.startsWith("base_") && !name.startsWith("del")) {
            return false;
        }
        Matcher folder = ACID_FOLDER.matcher(name);
        return folder.matches() && (folder.group(1).matches("0\\d{6}") || holds(namesIn.apply(name), ACID_FILE));
    }

    private static boolean holds(Collection<String> names, Pattern pattern) {
        return names.stream().anyMatch(name -> pattern.matcher(name).matches());
    }

    /**
     * The error for reading a table of this format, which lies in a folder. The reader is the table or path that was to
     * be read.
     */
    public GalenaException refusal(String reader, String folder) {
        return SourceErrors.unreadable(
                reader,
                (reader.equals(folder) ? "it" : folder) + " is " + phrase
                        + (this == DELTA || this == ICEBERG
                                ? ", and its files alone can hold replaced, deleted or uncommitted rows. Give a table"
                                        + " the `path` of that folder itself, and Galena reads it through its log."
                                : ", which Galena does not read. Its folder can hold replaced, deleted or uncommitted rows"
                                        + " beside the current ones. Export it to plain Parquet files in a folder outside it, with"
                                        + " Spark or the engine that wrote it, and read those."));
    }
}
