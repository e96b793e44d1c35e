package dev.galena.source.text;

import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.text.CsvRecords.End;
import dev.galena.source.text.CsvRecords.Row;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A CSV file's records, from its header on. Exports that were joined end to end repeat the header and the titles above
 * it. Those repeats come as blank lines.
 */
final class RepeatedHeaderFilter {
    private static final Pattern WORD = Pattern.compile("\\p{L}+");

    private final SourceFile file;
    private final CsvDialect dialect;
    private final CsvRecords records;
    private final List<Row> titles = new ArrayList<>();
    /** Rows are held back until enough have followed to show that they are not above a header. */
    private final Deque<Row> held = new ArrayDeque<>();

    private int heldNotEmpty;
    private Optional<Row> header = Optional.empty();
    private boolean misread;

    RepeatedHeaderFilter(Reader reader, SourceFile file, CsvDialect dialect) throws IOException {
        this.file = file;
        this.dialect = dialect;
        records = CsvRecords.of(reader, dialect);
        CsvRecords above = CsvRecords.fromTop(new StringReader(dialect.header() ? records.skipped() : ""), dialect);
        for (Optional<Row> next = above.next(); next.isPresent(); next = above.next()) {
            next.filter(row -> !row.isEmpty()).ifPresent(titles::add);
        }
    }

    /** Whether a file repeats a title, or a header that starts with a blank. Before revision 1, those were rows. */
    static boolean wasMisread(SourceFile file, CsvDialect dialect) {
        try (Reader reader = TextDecoder.open(file)) {
            RepeatedHeaderFilter exports = new RepeatedHeaderFilter(reader, file, dialect);
            boolean more = true;
            while (more && !exports.misread) {
                more = exports.next().isPresent();
            }
            return exports.misread;
        } catch (IOException fault) {
            throw SourceErrors.unreadable(file.location(), fault);
        }
    }

    Optional<Row> next() throws IOException {
        while (heldNotEmpty <= titles.size()) {
            Optional<Row> next = records.next();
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
        Optional<Row> first = Optional.ofNullable(held.poll());
        heldNotEmpty -= first.filter(row -> !row.isEmpty()).isPresent() ? 1 : 0;
        return first;
    }

    private boolean repeatsHeader(Row row) {
        return header.filter(own -> own.width() > 1 && text(row).equals(own.text()))
                .isPresent();
    }

    private void blankTitles(Row repeat) {
        misread |= repeat.fields().get(0).isBlank();
        long start = repeat.line();
        while (heldNotEmpty > 0 && (held.getLast().isEmpty() || isTitle(held.getLast()))) {
            Row row = held.removeLast();
            start = row.line();
            if (!row.isEmpty()) {
                heldNotEmpty--;
                misread = true;
            }
        }
        for (long line = start; line <= repeat.lastLine(); line++) {
            held.add(new Row(line, line, "", List.of(""), End.LINE_BREAK));
        }
    }

    /** A later title may name another month or office. It then has the same kinds of field as the first. */
    private boolean isTitle(Row row) {
        if (titles.stream().anyMatch(title -> title.text().equals(text(row)))) {
            return true;
        }
        List<Row> alike =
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

    private static String text(Row row) {
        return row.text().replace("\uFEFF", "");
    }

    private static List<FieldKind> kinds(Row row) {
        return row.fields().stream().map(FieldKind::of).toList();
    }

    private static List<String> firstWords(Row row) {
        return WORD.matcher(row.fields().get(0))
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
