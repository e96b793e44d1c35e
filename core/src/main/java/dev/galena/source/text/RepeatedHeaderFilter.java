package dev.galena.source.text;

import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.CsvDialect;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Reads a CSV file's rows, from its header on. Exports that were joined end to end repeat the header and the titles
 * above it. This filter returns those repeats as blank rows.
 */
final class RepeatedHeaderFilter {
    private static final Pattern WORD = Pattern.compile("\\p{L}+");

    private final SourceFile file;
    private final CsvDialect dialect;
    private final CsvRowReader rows;
    private final List<CsvRow> titles;
    /** Rows that may still turn out to be titles. They are held until enough rows follow with no header among them. */
    private final Deque<CsvRow> held = new ArrayDeque<>();

    private int heldNotEmpty;
    private Optional<CsvRow> header = Optional.empty();
    private boolean misread;

    RepeatedHeaderFilter(Reader reader, SourceFile file, CsvDialect dialect) throws IOException {
        this.file = file;
        this.dialect = dialect;
        rows = new CsvRowReader(reader, dialect, dialect.skip());
        titles = CsvRowReader.read(
                dialect.header() ? rows.skipped() : "", dialect, row -> !row.isEmpty(), Integer.MAX_VALUE);
    }

    /**
     * Whether a file repeats a title, or a header whose first heading is blank. Readers before revision 1 took those
     * repeats for data.
     */
    static boolean wasMisread(SourceFile file, CsvDialect dialect) {
        try (Reader reader = TextDecoder.open(file)) {
            RepeatedHeaderFilter filter = new RepeatedHeaderFilter(reader, file, dialect);
            boolean more = true;
            while (more && !filter.misread) {
                more = filter.next().isPresent();
            }
            return filter.misread;
        } catch (IOException fault) {
            throw TextDecoder.toError(file, fault);
        }
    }

    Optional<CsvRow> next() throws IOException {
        while (heldNotEmpty <= titles.size()) {
            Optional<CsvRow> next = rows.next();
            if (next.isEmpty()) {
                break;
            }
            if (dialect.header() && header.isEmpty()) {
                header = next;
                return next;
            }
            if (repeatsHeader(next.get())) {
                blankTitles(next.get());
            } else {
                held.add(next.get());
                heldNotEmpty += next.get().isEmpty() ? 0 : 1;
            }
            if (heldNotEmpty == 0) {
                break;
            }
        }
        Optional<CsvRow> first = Optional.ofNullable(held.poll());
        heldNotEmpty -= first.filter(row -> !row.isEmpty()).isPresent() ? 1 : 0;
        return first;
    }

    private boolean repeatsHeader(CsvRow row) {
        return header.filter(own -> own.width() > 1 && text(row).equals(own.text()))
                .isPresent();
    }

    private void blankTitles(CsvRow repeat) {
        misread |= repeat.fields().get(0).isBlank();
        long start = repeat.line();
        while (heldNotEmpty > 0 && (held.getLast().isEmpty() || isTitle(held.getLast()))) {
            CsvRow row = held.removeLast();
            start = row.line();
            if (!row.isEmpty()) {
                heldNotEmpty--;
                misread = true;
            }
        }
        for (long line = start; line <= repeat.lastLine(); line++) {
            held.add(CsvRow.blank(line));
        }
    }

    /**
     * Whether a row above a repeated header is a title. It may differ from the first title, say by naming another
     * month, but must have the same kinds of field.
     */
    private boolean isTitle(CsvRow row) {
        if (titles.stream().anyMatch(title -> title.text().equals(text(row)))) {
            return true;
        }
        List<CsvRow> alike =
                titles.stream().filter(title -> kinds(title).equals(kinds(row))).toList();
        if (alike.isEmpty()) {
            return false;
        }
        if (row.width() != dialect.width()
                || alike.stream().anyMatch(title -> !Collections.disjoint(firstWords(title), firstWords(row)))) {
            return true;
        }
        throw SourceErrors.unreadable(
                file.location(),
                "line " + row.line() + " may be data, or the title of another export, since the header comes again"
                        + " below it. Save each export as a file of its own, or remove the repeated header and any"
                        + " title above it.");
    }

    private static String text(CsvRow row) {
        return row.text().replace("\uFEFF", "");
    }

    private static List<FieldKind> kinds(CsvRow row) {
        return row.fields().stream().map(FieldKind::of).toList();
    }

    private static List<String> firstWords(CsvRow row) {
        return WORD.matcher(row.fields().get(0))
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
