package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableSchema;
import dev.galena.model.yaml.YamlQuoting;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.source.text.MonthNameDates;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Computes the statistics of a table's columns. */
final class TableProfiler {
    private static final List<String> NULL_WORDS =
            List.of("NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N", "-");
    private static final long MAX_MATERIALIZED_BYTES = 1L << 28;
    private static final long MAX_DOWNLOADED_BYTES = 1_000_000_000;
    private static final long MAX_EXACT_CELLS = 20_000_000;
    private static final int MAX_SCALE = 6;
    private static final int STATISTICS_PER_COLUMN = 10;

    private final Session session;

    TableProfiler(Session session) {
        this.session = session;
    }

    /** Evenly spaced files of a remote table, of which all would take too long to download. */
    static List<SourceFile> sample(List<SourceFile> files) {
        long step = files.stream().mapToLong(SourceFile::bytes).sum() / MAX_DOWNLOADED_BYTES + 1;
        return IntStream.range(0, files.size())
                .filter(index -> index % step == 0)
                .mapToObj(files::get)
                .toList();
    }

    TableProfile profile(TableDraft draft, Table table, boolean text) {
        return profile(draft, table, table.scan(), text);
    }

    /** The profile of those of a table's rows that a query reads. */
    TableProfile profile(TableDraft draft, Table table, SqlWithFiles query, boolean text) {
        String scan = session.declare(query);
        String from = "(" + scan + ")";
        // Text files are slow to read again for each query.
        if (text && table.files().stream().mapToLong(SourceFile::bytes).sum() <= MAX_MATERIALIZED_BYTES) {
            session.materialize("rows of " + draft.name(), scan);
            from = Sql.name("rows of " + draft.name());
        }
        long rows = session.number("SELECT count(*) FROM " + from);
        List<TableSchema.Column> usable = table.schema().columns().stream()
                .filter(column -> !column.type().isNested()
                        && column.isSupported()
                        && YamlQuoting.isPrintable(column.name())
                        && column.name().equals(column.name().strip()))
                .toList();
        List<ColumnProfile> columns = new ArrayList<>();
        if (!usable.isEmpty()) {
            boolean exact = rows * usable.size() <= MAX_EXACT_CELLS;
            session.materialize(
                    "figures", "SELECT " + Sql.list(usable, column -> statistics(column, exact)) + " FROM " + from);
            session.forEach("FROM figures", row -> {
                for (TableSchema.Column column : usable) {
                    columns.add(read(column, row, columns.size() * STATISTICS_PER_COLUMN));
                }
            });
        }
        columns.removeIf(column -> column.nonNullCount() == 0);
        return new TableProfile(draft, table, from, text, rows, List.copyOf(columns));
    }

    /** The decimals that a column of text needs, if it is all plain numbers. */
    int scaleOfText(TableProfile table, ColumnProfile column) {
        String plain = "-?(0|[1-9][0-9]{0,11})([.][0-9]{1," + MAX_SCALE + "})?";
        return (int) session.number("SELECT max(CASE WHEN regexp_full_match(" + column.sql() + ", " + Sql.text(plain)
                + ") THEN length(split_part(" + column.sql() + ", '.', 2)) ELSE " + ColumnProfile.Numbers.NO_EXACT_SCALE
                + " END) FROM "
                + table.from() + " WHERE " + column.sql() + " IS NOT NULL");
    }

    private static String statistics(TableSchema.Column column, boolean exact) {
        String value = Sql.name(column.name());
        return "count(" + value + "), " + (exact ? "count(DISTINCT " : "approx_count_distinct(") + value + "), "
                + (column.type().isNumber() ? numbers(value, column.type()) : "0, 0, 0") + ", "
                + (column.type().equals(SqlType.VARCHAR) ? texts(value) : "0, false, 0, NULL, NULL");
    }

    private static String numbers(String value, SqlType type) {
        String real = Sql.cast(value, SqlType.DOUBLE);
        // A double is exact to 15 digits.
        String scale = IntStream.rangeClosed(0, MAX_SCALE)
                .mapToObj(digits -> " WHEN abs(" + real + ") < 1e" + Math.min(13, 15 - digits) + " AND round(" + real
                        + ", " + digits + ") = " + real + " THEN " + digits)
                .collect(Collectors.joining(
                        "",
                        "max(CASE",
                        " WHEN " + real + " IS NOT NULL THEN " + ColumnProfile.Numbers.NO_EXACT_SCALE + " END)"));
        return "min(" + real + "), max(" + real + "), " + (type.isInteger() ? "0" : scale);
    }

    private static String texts(String value) {
        String typed = "regexp_full_match(" + value + ", "
                + Sql.text(" *(-?[0-9][-0-9.,/: T]*|" + MonthNameDates.PATTERN + ")") + ")";
        String nullWord = "(" + value + " IN (" + Sql.list(NULL_WORDS, Sql::text) + "))";
        return "max(length(" + value + ")), bool_or(regexp_full_match(" + value + ", '0[0-9]+')), count(*) FILTER ("
                + typed + "), string_agg(DISTINCT " + value + ", ',') FILTER " + nullWord + ", min(left(" + value
                + ", 40)) FILTER (NOT " + typed + " AND NOT " + nullWord + ")";
    }

    private static ColumnProfile read(TableSchema.Column column, ResultSet row, int before) throws SQLException {
        String nullWords = row.getString(before + 9);
        return new ColumnProfile(
                column.name(),
                column.type(),
                column.partition(),
                row.getLong(before + 1),
                row.getLong(before + 2),
                new ColumnProfile.Numbers(row.getDouble(before + 3), row.getDouble(before + 4), row.getInt(before + 5)),
                new ColumnProfile.Texts(
                        row.getInt(before + 6),
                        row.getBoolean(before + 7),
                        row.getLong(before + 8),
                        nullWords == null ? List.of() : List.of(nullWords.split(",", -1)),
                        Optional.ofNullable(row.getString(before + STATISTICS_PER_COLUMN))));
    }
}
