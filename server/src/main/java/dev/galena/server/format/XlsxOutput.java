package dev.galena.server.format;

import dev.galena.query.Answer;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.jspecify.annotations.Nullable;

/**
 * Writes an Excel workbook of one sheet. Text stays text, and so is never read as a number or a formula. A value that
 * Excel would change, such as a number of more than 15 digits, is written as text too.
 */
public final class XlsxOutput {
    public static final String TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

    /** Excel's limit, less the header. */
    public static final int MAX_ROWS = Worksheet.MAX_ROWS - 1;

    private static final int MAX_TEXT_LENGTH = 32_767;
    private static final int MAX_DIGITS = 15;

    /** Excel counts a 29 February 1900, so programs disagree on earlier days. */
    private static final LocalDate FIRST_DAY = LocalDate.of(1900, 3, 1);

    private static final int LAST_YEAR = 9999;

    /** What XML cannot hold, and an underscore that a reader would take for the start of an escape. */
    private static final Pattern ESCAPED =
            Pattern.compile("[\\x00-\\x08\\x0B-\\x1F\\uFFFE\\uFFFF]|_(?=x\\p{XDigit}{4}_)");

    private final Worksheet sheet;
    private int row;

    private XlsxOutput(Worksheet sheet) {
        this.sheet = sheet;
    }

    /** Streams the rows. Returns the error if they cannot be read, or do not fit. The file is then left unfinished. */
    public static Optional<GalenaException> write(OutputStream out, Answer answer) throws IOException {
        if (answer.rowCount() > MAX_ROWS || answer.columns().size() > Worksheet.MAX_COLS) {
            return Optional.of(
                    new GalenaException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "An Excel sheet holds 1,048,575 rows of 16,384 columns, and the answer is larger. Download it as CSV."));
        }
        Workbook workbook = new Workbook(out, "Galena", null);
        XlsxOutput output = new XlsxOutput(workbook.newWorksheet("Galena"));
        Optional<GalenaException> fault = AnswerJson.drain(answer, rows -> {
            if (output.row == 0) {
                output.writeHeader(answer.columns(), rows);
            }
            rows.forEach(output::writeRow);
            output.sheet.flush();
        });
        if (fault.isEmpty()) {
            workbook.finish();
        }
        return fault;
    }

    /** Widths come first in the file, so they are fitted to the first rows. A date that does not fit shows as ###. */
    private void writeHeader(List<Field> columns, List<List<@Nullable Object>> firstRows) {
        for (int column = 0; column < columns.size(); column++) {
            int width = Math.max(10, columns.get(column).name().length());
            for (List<@Nullable Object> values : firstRows) {
                width = Math.max(width, ValueFormatter.text(values.get(column)).length());
            }
            sheet.width(column, Math.min(width + 2, 60));
            sheet.style(0, column).bold().set();
        }
        sheet.freezePane(0, 1);
        writeRow(columns.stream().map(Field::name).toList());
    }

    private void writeRow(List<? extends @Nullable Object> values) {
        for (int column = 0; column < values.size(); column++) {
            Object value = values.get(column);
            if (value != null) {
                writeCell(column, value);
            }
        }
        row++;
    }

    private void writeCell(int column, Object value) {
        if (value instanceof Boolean flag) {
            sheet.value(row, column, flag);
        } else if (value instanceof Number number && fits(number)) {
            sheet.value(row, column, new BigDecimal(number.toString()));
            if (!isFloating(number) && Math.abs(number.doubleValue()) >= 1e11) {
                // Excel's general format would show it with an exponent.
                int scale = number instanceof BigDecimal decimal
                        ? Math.max(0, decimal.stripTrailingZeros().scale())
                        : 0;
                sheet.style(row, column)
                        .format(scale == 0 ? "0" : "0." + "0".repeat(scale))
                        .set();
            }
        } else if (value instanceof LocalDate day && fits(day)) {
            sheet.value(row, column, day.atStartOfDay(ZoneOffset.UTC));
            sheet.style(row, column).format("yyyy-mm-dd").set();
        } else if (value instanceof LocalDateTime time && fits(time.toLocalDate()) && time.equals(time.withNano(0))) {
            sheet.value(row, column, time.atZone(ZoneOffset.UTC));
            sheet.style(row, column).format("yyyy-mm-dd hh:mm:ss").set();
        } else {
            sheet.inlineString(row, column, escape(ValueFormatter.text(value)));
        }
    }

    private static boolean isFloating(Number number) {
        return number instanceof Double || number instanceof Float;
    }

    private static boolean fits(Number number) {
        return isFloating(number)
                ? Double.isFinite(number.doubleValue())
                : new BigDecimal(number.toString()).stripTrailingZeros().precision() <= MAX_DIGITS;
    }

    private static boolean fits(LocalDate day) {
        return !day.isBefore(FIRST_DAY) && day.getYear() <= LAST_YEAR;
    }

    private String escape(String text) {
        if (text.length() > MAX_TEXT_LENGTH) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "An Excel cell holds 32,767 characters, and a value in row " + row
                            + " has more. Download it as CSV.");
        }
        return ESCAPED.matcher(text)
                .replaceAll(found -> "_x%04X_".formatted((int) found.group().charAt(0)));
    }
}
