package dev.galena.source.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.galena.model.TableSchema;
import dev.galena.source.SourceErrors;
import dev.galena.source.file.DataFile;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.io.Reader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Refuses JSON numbers that would lose digits as a DECIMAL, since DuckDB reads each fraction as a double first. */
final class JsonDecimalCheck {
    /** A double keeps any number with this many digits exactly. */
    private static final int SAFE_DIGITS = 15;
    /** From this size on, the cast to DECIMAL fails by itself and names the value. */
    private static final double TOO_LARGE = 1e38;

    private JsonDecimalCheck() {}

    static void requireExact(DataFile file, List<TableSchema.Column> columns) {
        Map<String, TableSchema.Column> wide = columns.stream()
                .filter(column -> column.type().isDecimal() && column.type().precision() > SAFE_DIGITS)
                .collect(Collectors.toMap(column -> Sql.fold(column.name()), column -> column));
        if (wide.isEmpty()) {
            return;
        }
        try (Reader reader = TextDecoder.open(file.source());
                JsonParser parser = ErrorLineLocator.JSON.createParser(reader)) {
            while (parser.nextToken() != null) {
                if (parser.currentToken() != JsonToken.FIELD_NAME) {
                    continue;
                }
                TableSchema.Column column = wide.get(Sql.fold(parser.currentName()));
                if (parser.nextToken() == JsonToken.VALUE_NUMBER_FLOAT
                        && column != null
                        && losesDigits(parser.getText(), column.type().scale())) {
                    throw SourceErrors.unreadable(
                            file.location(),
                            "line " + parser.currentTokenLocation().getLineNr() + " has " + parser.getText()
                                    + " in the column \"" + column.name()
                                    + "\", and a JSON number keeps only about 16 digits. Write it as a string, or"
                                    + " declare the column as DOUBLE.");
                }
                parser.skipChildren();
            }
        } catch (IOException fault) {
            throw TextDecoder.toError(file.source(), fault);
        }
    }

    private static boolean losesDigits(String number, int scale) {
        if (number.length() <= SAFE_DIGITS) {
            return false;
        }
        double value = Double.parseDouble(number);
        return value != 0
                && Math.abs(value) < TOO_LARGE
                && rounded(number, scale).compareTo(rounded(NumberOutput.toString(value, true), scale)) != 0;
    }

    private static BigDecimal rounded(String number, int scale) {
        return new BigDecimal(number).setScale(scale, RoundingMode.HALF_UP);
    }
}
