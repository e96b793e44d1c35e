package dev.galena.source.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.CsvDialect;
import dev.galena.source.file.DataFile;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.Optional;

/** Finds the line of a text file that an error is about. That takes another read of the file. */
final class ErrorLineLocator {
    static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .build();

    private ErrorLineLocator() {}

    /** The line on which a row starts, or else the number of the row. */
    static String describeRow(DataFile file, long row) {
        Optional<CsvDialect> dialect = file.layout().dialect();
        // The copy of a file with one column has no blank lines, so its line numbers are not the original's.
        if (dialect.filter(own -> own.tidied() && own.width() == 1).isPresent()) {
            return "row " + row;
        }
        try {
            return "line "
                    + (dialect.isPresent() ? csvLine(file.source(), dialect.get(), row) : jsonLine(file.source(), row));
        } catch (IOException | GalenaException unknown) {
            return "row " + row;
        }
    }

    private static long csvLine(SourceFile file, CsvDialect dialect, long row) throws IOException {
        try (Reader reader = TextDecoder.open(file)) {
            CsvRowReader rows = new CsvRowReader(reader, dialect, dialect.skip());
            for (long left = row + (dialect.header() ? 1 : 0); ; ) {
                CsvRow next = rows.next().orElseThrow(IOException::new);
                left -= next.text().isEmpty() && dialect.width() > 1 ? 0 : 1;
                if (left == 0) {
                    return next.line();
                }
            }
        }
    }

    /**
     * Fails, naming the line, unless a file is a sequence or an array of JSON objects. DuckDB's own line numbers are
     * not exact.
     */
    static void requireJson(SourceFile file) {
        try {
            jsonLine(file, Long.MAX_VALUE);
        } catch (IOException fault) {
            throw TextDecoder.toError(file, fault);
        }
    }

    /** The line on which a row starts, or the last line if there are fewer rows. */
    private static long jsonLine(SourceFile file, long row) throws IOException {
        try (Reader reader = TextDecoder.open(file);
                JsonParser parser = JSON.createParser(reader)) {
            long start = 0;
            try {
                JsonToken token = parser.nextToken();
                token = token == JsonToken.START_ARRAY ? parser.nextToken() : token;
                for (long number = 1; token != null && token != JsonToken.END_ARRAY; number++) {
                    start = parser.currentTokenLocation().getLineNr();
                    if (token != JsonToken.START_OBJECT) {
                        throw SourceErrors.unreadable(
                                file.location(), "the row on line " + start + " is not an object.");
                    }
                    if (number == row) {
                        return start;
                    }
                    parser.skipChildren();
                    start = 0;
                    token = parser.nextToken();
                }
                return parser.currentLocation().getLineNr();
            } catch (JsonProcessingException fault) {
                boolean cutShort = !parser.getParsingContext().inRoot()
                        && parser.releaseBuffered(Writer.nullWriter()) <= 0
                        && reader.read() < 0;
                String line =
                        "line " + (start > 0 ? start : parser.currentLocation().getLineNr());
                throw SourceErrors.unreadable(
                        file.location(),
                        cutShort
                                ? "it is cut short at " + line + ". Replace the file."
                                : line + " is not valid JSON. Each row must be a whole object, with no other text or"
                                        + " comment between rows.");
            }
        }
    }
}
