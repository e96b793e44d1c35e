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
 * Copies of the CSV files that DuckDB would refuse or misread. A copy has one kind of line end, and a blank line for
 * each line that holds no data, so that the others keep their numbers.
 */
public record NormalizedCsvCopies(Path folder, TableDefinition.Csv csv, ContentHasher contents) {
    static final String ADVICE = "Mend the file, or set `delimiter` or `skip` in the table's `csv` settings.";

    /** SQL for whether a row with this first value might be one that a copy leaves out. */
    static String isSuspect(String firstValue, CsvHeader head) {
        return "coalesce(lower(trim(" + firstValue + ", ' :：\uFEFF')) IN (''"
                + (head.names().size() > 1
                        ? ", " + Sql.list(head.leadingNames(), name -> "lower(" + Sql.text(name) + ")") + ") OR "
                                + TotalRowDetector.mayBeLabel(firstValue)
                        : ")")
                + ", true)";
    }

    /** The file as DuckDB is to read it. A copy that it needs is made if it is not there. */
    public SourceFile readable(SourceFile file, Optional<CsvDialect> dialect) {
        if (dialect.isEmpty() || !dialect.get().tidied()) {
            return file;
        }
        Path path = GrowingFileCopies.folderFor(file.version(), folder)
                .resolve(file.hash() + "-" + Digests.name(dialect.get().toString(), ReadSettings.settings(csv)));
        SourceFile copy = file.at(path);
        if (!Files.exists(path)) {
            contents.opening(
                    List.of(file.local()),
                    () -> TextDecoder.copy(
                            file.local(),
                            StandardCharsets.UTF_8,
                            copy,
                            (reader, writer) -> write(
                                    new RepeatedHeaderFilter(reader, file, dialect.get()), writer, file, dialect.get()),
                            () -> contents.requireUnmoved(List.of(file))));
        }
        return copy;
    }

    /** Whether a file's copy leaves out a repeat that the readers before revision 1 took for a row. */
    boolean dropsMisreadRepeat(SourceFile file, CsvHeader head, CsvDialect dialect) {
        boolean possible = dialect.skip() > 0 || head.leadingNames().size() > 1;
        if (!dialect.tidied() || !dialect.header() || !possible) {
            return false;
        }
        AtomicBoolean drops = new AtomicBoolean();
        contents.opening(List.of(file.local()), () -> drops.set(RepeatedHeaderFilter.wasMisread(file, dialect)));
        return drops.get();
    }

    private void write(RepeatedHeaderFilter records, Writer writer, SourceFile file, CsvDialect dialect)
            throws IOException {
        writer.write("\n".repeat(dialect.skip()));
        boolean atHeader = dialect.header();
        TotalRowDetector judge = new TotalRowDetector(dialect.width());
        Optional<CsvRow> totals = Optional.empty();
        boolean skipsTotals = csv.totals().equals(Optional.of(TableDefinition.Totals.SKIP));
        // With one column, DuckDB would take a blank line for a NULL.
        String blank = dialect.width() > 1 ? "\n" : "";
        // A row of bare sums, and the blank lines after it: it is data if more data follows.
        StringBuilder held = new StringBuilder();
        for (Optional<CsvRow> next = records.next(); next.isPresent(); next = records.next()) {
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
                TotalRowDetector.Kind kind = judge.judge(row);
                totals = kind == TotalRowDetector.Kind.DATA ? Optional.empty() : next;
                if (kind == TotalRowDetector.Kind.PROVEN && csv.totals().isEmpty()) {
                    break;
                } else if (kind == TotalRowDetector.Kind.DATA || !skipsTotals) {
                    writer.append(row.text()).append('\n');
                } else if (kind == TotalRowDetector.Kind.BARE) {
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

    /** Hive writes no filler, so there a row of empty fields is data. */
    private static boolean isEmpty(CsvRow row, CsvDialect dialect) {
        return dialect.hasQuoting() ? row.isEmpty() : row.text().isEmpty() && dialect.width() > 1;
    }

    private static void requireWellFormed(SourceFile file, CsvRow row, CsvDialect dialect, boolean isHeader) {
        if (row.quoting() == CsvRow.Quoting.UNCLOSED) {
            throw SourceErrors.unreadable(
                    file.location(),
                    "line " + row.line() + " opens a quote that is not closed. If the file is cut short, replace it.");
        }
        // DuckDB judges such a row itself. But after such a header it finds no rows, and spaces cannot be stripped
        // here.
        if (row.quoting() == CsvRow.Quoting.TEXT_AFTER_QUOTE
                && (isHeader || dialect.padding() == CsvDialect.Padding.STRIPPED)) {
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
