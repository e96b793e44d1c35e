package dev.galena.source.text;

import dev.galena.model.TableDefinition;
import dev.galena.source.MissingCsvSetting;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.ContentHasher;
import dev.galena.source.file.CsvDialect;
import dev.galena.source.file.GrowingFileCopies;
import dev.galena.source.file.ReadSettings;
import dev.galena.sql.Digests;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes normalized copies of the CSV files that DuckDB would refuse or misread. A copy has one kind of line end.
 * Titles, repeated headers and skipped totals become blank lines in it, so that the other lines keep their numbers.
 */
record NormalizedCsvCopies(Path folder, TableDefinition.Csv csv, ContentHasher contents) {
    static final String ADVICE = "Fix the file, or set `delimiter` or `skip` in the table's `csv` settings.";

    /** SQL for whether a row with this first value might be one that a copy leaves out. */
    static String isSuspect(String firstValue, CsvHeader header) {
        return "coalesce(lower(trim(" + firstValue + ", ' :：\uFEFF')) IN (''"
                + (header.names().size() > 1
                        ? ", " + Sql.list(header.leadingNames(), name -> "lower(" + Sql.text(name) + ")") + ") OR "
                                + TotalRowDetector.mayBeLabel(firstValue)
                        : ")")
                + ", true)";
    }

    /**
     * The file that DuckDB is to read: the original, or its copy if the dialect asks for one. A missing copy is made.
     */
    SourceFile readable(SourceFile file, Optional<CsvDialect> dialect) {
        if (dialect.isEmpty() || !dialect.get().tidied()) {
            return file;
        }
        Path path = GrowingFileCopies.folderFor(file.version(), folder)
                .resolve(file.hash() + "-" + Digests.name(dialect.get().toString(), ReadSettings.settings(csv)));
        SourceFile copy = file.at(path);
        if (!Files.exists(path)) {
            contents.withLocalCopies(
                    List.of(file.local()),
                    () -> TextDecoder.copy(
                            file.local(),
                            StandardCharsets.UTF_8,
                            copy,
                            (reader, writer) -> write(
                                    new RepeatedHeaderFilter(reader, file, dialect.get()), writer, file, dialect.get()),
                            () -> contents.requireUnchanged(List.of(file))));
        }
        return copy;
    }

    /** Whether a file's copy leaves out a repeated title or header that readers before revision 1 took for a row. */
    boolean dropsMisreadRepeat(SourceFile file, CsvHeader header, CsvDialect dialect) {
        boolean possible = dialect.skip() > 0 || header.leadingNames().size() > 1;
        if (!dialect.tidied() || !dialect.header() || !possible) {
            return false;
        }
        AtomicBoolean drops = new AtomicBoolean();
        contents.withLocalCopies(
                List.of(file.local()), () -> drops.set(RepeatedHeaderFilter.wasMisread(file, dialect)));
        return drops.get();
    }

    private void write(RepeatedHeaderFilter rows, Writer writer, SourceFile file, CsvDialect dialect)
            throws IOException {
        writer.write("\n".repeat(dialect.skip()));
        boolean atHeader = dialect.header();
        TotalRowDetector detector = new TotalRowDetector(dialect.width());
        Optional<CsvRow> totals = Optional.empty();
        boolean skipsTotals = csv.totals().equals(Optional.of(TableDefinition.Totals.SKIP));
        // With one column, DuckDB would take a blank line for a NULL.
        String blank = dialect.width() > 1 ? "\n" : "";
        // Holds back a row of sums without a label, and the blank lines after it. It is data if more rows follow.
        StringBuilder held = new StringBuilder();
        for (Optional<CsvRow> next = rows.next(); next.isPresent(); next = rows.next()) {
            CsvRow row = next.get();
            requireWellFormed(file, row, dialect, atHeader);
            if (atHeader) {
                atHeader = false;
                writer.append(isEmpty(row, dialect) ? blank : row.text() + "\n");
            } else if (isEmpty(row, dialect)) {
                (held.isEmpty() ? writer : held).append(blank);
            } else {
                writer.append(held);
                held.setLength(0);
                TotalRowDetector.Kind kind = detector.classify(row);
                totals = kind == TotalRowDetector.Kind.DATA ? Optional.empty() : next;
                if (kind == TotalRowDetector.Kind.CONFIRMED && csv.totals().isEmpty()) {
                    break;
                } else if (kind == TotalRowDetector.Kind.DATA || !skipsTotals) {
                    writer.append(row.text()).append('\n');
                } else if (kind == TotalRowDetector.Kind.UNLABELLED) {
                    held.append(row.text()).append('\n');
                } else {
                    writer.append(blank);
                }
            }
        }
        if (totals.isPresent() && csv.totals().isEmpty()) {
            throw SourceErrors.unclear(
                    file.location(),
                    "line " + totals.get().line() + " looks like a row of totals, which would double each sum. In the"
                            + " table's `csv` settings, set `totals: skip`, or `totals: keep` if it is data.",
                    new MissingCsvSetting("totals", "skip"));
        }
    }

    /** Hive writes no rows as spacing, so in its files a row of empty fields is data. */
    private static boolean isEmpty(CsvRow row, CsvDialect dialect) {
        return dialect.hasQuoting() ? row.isEmpty() : row.text().isEmpty() && dialect.width() > 1;
    }

    private static void requireWellFormed(SourceFile file, CsvRow row, CsvDialect dialect, boolean isHeader) {
        if (row.leavesQuoteOpen()) {
            throw SourceErrors.unreadable(
                    file.location(),
                    "line " + row.line() + " opens a quote that is not closed. If the file is cut short, replace it.");
        }
        // DuckDB refuses or reads such a row by itself, with three exceptions. Below such a header it silently finds no
        // rows. The row's padding could not be stripped. And a wrong number of fields would be blamed instead.
        if (row.quoting() == CsvRow.Quoting.TEXT_AFTER_QUOTE
                && (isHeader || dialect.padding() == CsvDialect.Padding.STRIPPED || !row.hasWidth(dialect.width()))) {
            throw SourceErrors.unreadable(
                    file.location(), "line " + row.line() + " has text after a closing quote. " + ADVICE);
        }
        int count = row.width();
        boolean cut =
                count < dialect.width() && !row.terminated() && !row.text().isBlank();
        if (cut || !(row.hasWidth(dialect.width()) || isEmpty(row, dialect))) {
            throw SourceErrors.unreadable(
                    file.location(),
                    "line " + row.line() + " has " + count + (count == 1 ? " field" : " fields") + ", not "
                            + dialect.width() + ". "
                            + (cut ? "The file seems to be cut short: replace it." : ADVICE));
        }
    }
}
