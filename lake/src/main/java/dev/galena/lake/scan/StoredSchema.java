package dev.galena.lake.scan;

import dev.galena.engine.SqlWithFiles;
import dev.galena.lake.log.TableField;
import dev.galena.source.SourceFile;
import dev.galena.source.file.FileLayout;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The columns of a Parquet file, and how they give those of its table.
 *
 * @param decodings by position, SQL for the value that the writer meant, where the stored one may differ
 */
record StoredSchema(List<StoredField> columns, Map<Integer, String> decodings) {
    /** A FROM item that reads files with this schema. It names the columns by position. */
    SqlWithFiles read(List<SourceFile> files) {
        String aliases = Sql.list(IntStream.range(0, columns.size()).boxed().toList(), FileLayout::alias);
        // Statistics leave NaN out, so a filter would otherwise skip the row groups that hold it.
        return SourceFile.sqlList(files)
                .map(list -> "read_parquet(" + list + ", hive_partitioning = false, can_have_nan = true) AS files("
                        + aliases + ")");
    }

    /** Whether nothing tells which of its columns are which of the table's. */
    boolean lacksIds(List<TableField> table) {
        return !hasIds(columns)
                && table.stream().allMatch(column -> column.storedNames().isEmpty());
    }

    /** SQL for a column of the table; absent if the file lacks it. */
    Optional<String> value(TableField column) {
        return find(columns, column)
                .map(position -> convert(
                        decodings.getOrDefault(position, FileLayout.alias(position)), columns.get(position), column));
    }

    static String defaultOf(TableField field) {
        return Sql.value(field.initialDefault(), field.sqlType());
    }

    private static boolean hasIds(List<StoredField> stored) {
        return stored.stream().anyMatch(field -> field.id().isPresent());
    }

    private static Optional<Integer> find(List<StoredField> stored, TableField wanted) {
        if (wanted.id().isPresent() && hasIds(stored)) {
            return position(stored, field -> field.id().equals(wanted.id()));
        }
        return position(stored, field -> wanted.storedNames().contains(field.name()))
                .or(() -> wanted.id().isPresent()
                        ? Optional.empty()
                        : position(
                                stored,
                                field -> wanted.storedNames().stream().anyMatch(field.name()::equalsIgnoreCase)));
    }

    private static Optional<Integer> position(List<StoredField> stored, Predicate<StoredField> test) {
        return IntStream.range(0, stored.size())
                .filter(position -> test.test(stored.get(position)))
                .boxed()
                .findFirst();
    }

    private static String convert(String value, StoredField stored, TableField wanted) {
        if (wanted.kind() == TableField.Kind.UNSUPPORTED) {
            return failure(
                    "The column \"" + wanted.name() + "\" is of the type " + wanted.type()
                            + ", which Galena does not read. Leave it out of the statement.",
                    wanted);
        }
        if (stored.kind() != wanted.kind()) {
            return "CASE WHEN " + value + " IS NOT NULL THEN "
                    + failure(
                            "A data file holds \"" + wanted.name() + "\" as " + stored.type()
                                    + ", and its table has it as " + wanted.sqlType() + ". Rewrite the file.",
                            wanted)
                    + " END";
        }
        return switch (wanted.kind()) {
            case STRUCT ->
                "CASE WHEN " + value + " IS NOT NULL THEN struct_pack("
                        + Sql.list(
                                wanted.children(),
                                child -> Sql.name(child.name()) + " := " + member(value, stored, child))
                        + ") END";
            case LIST -> each(value, stored, wanted, 0);
            case MAP ->
                "map(" + each("map_keys(" + value + ")", stored, wanted, 0) + ", "
                        + each("map_values(" + value + ")", stored, wanted, 1) + ")";
            case SCALAR, UNSUPPORTED -> scalar(value, stored.type(), wanted.sqlType());
        };
    }

    private static String failure(String message, TableField field) {
        return Sql.cast("error(" + Sql.text(message) + ")", field.sqlType());
    }

    private static String member(String struct, StoredField stored, TableField wanted) {
        return find(stored.children(), wanted)
                .map(position -> convert(
                        "struct_extract_at(" + struct + ", " + (position + 1) + ")",
                        stored.children().get(position),
                        wanted))
                .orElseGet(() -> defaultOf(wanted));
    }

    private static String each(String list, StoredField stored, TableField wanted, int child) {
        String item = "item";
        String converted =
                convert(item, stored.children().get(child), wanted.children().get(child));
        return converted.equals(item) ? list : "list_transform(" + list + ", lambda " + item + ": " + converted + ")";
    }

    /** A file stores both kinds of timestamp as a time in UTC, whichever kind it claims. INT96 claims none. */
    private static String scalar(String value, SqlType stored, SqlType wanted) {
        if (stored.equals(wanted)) {
            return value;
        }
        if (stored.isTimestamp() && wanted.isTimestamp() && hasZone(stored) != hasZone(wanted)) {
            return Sql.cast("timezone('UTC', " + value + ")", wanted);
        }
        if (Set.of(stored, wanted).equals(Set.of(SqlType.BLOB, SqlType.VARCHAR))) {
            return (stored.equals(SqlType.BLOB) ? "decode(" : "encode(") + value + ")";
        }
        return Sql.cast(value, wanted);
    }

    private static boolean hasZone(SqlType timestamp) {
        return timestamp.equals(SqlType.TIMESTAMPTZ) || timestamp.name().startsWith("TIMESTAMPTZ");
    }
}
