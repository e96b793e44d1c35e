package dev.galena.server.format;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.galena.query.Answer;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes CSV. NULL is an empty cell, and empty text is quoted. Text that a spreadsheet would run as a formula gets a
 * leading apostrophe.
 */
public final class CsvOutput {
    private static final Pattern FORMULA = Pattern.compile("(?![+-]\\d+(\\.\\d+)?\\z)(\\s*[=+\\-@＝＋－＠]|[\\t\\r])");

    private CsvOutput() {}

    /** Writes a header, and streams the rows. Returns the error if reading the rows fails. */
    public static Optional<GalenaException> write(Writer out, Answer answer) throws IOException {
        write(out, List.of(answer.columns().stream().map(Field::name).toList()));
        return AnswerJson.drain(answer, rows -> write(out, rows));
    }

    public static void write(Writer out, List<? extends List<? extends @Nullable Object>> rows) throws IOException {
        CsvWriter csv = CsvWriter.builder()
                .quoteStrategy(QuoteStrategies.EMPTY)
                .lineDelimiter(LineDelimiter.LF)
                .build(out);
        try {
            rows.forEach(
                    row -> csv.writeRecord(row.stream().map(CsvOutput::cell).toList()));
            csv.flush();

        } catch (UncheckedIOException fault) {
            throw Objects.requireNonNull(fault.getCause());
        }
    }

    private static @Nullable String cell(@Nullable Object value) {
        if (value instanceof String text) {
            return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
        }
        return value == null ? null : ValueFormatter.text(value);
    }
}
