package dev.galena.engine;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns DuckDB's errors into {@link GalenaException}s with a code.
 *
 * <p>It has to read their text, because the driver sets neither an SQL state nor an error code. DuckDB's {@code
 * errors_as_json} setting is no way out: it drops the excerpt of the statement that users see, and gives most errors
 * about unknown columns no subtype.
 */
final class DuckDbErrors {
    private static final Pattern TYPE_AND_MESSAGE =
            Pattern.compile("(?s)^(?:[\\w.]+Exception: )?([A-Za-z ]+) Error: (.*)");
    private static final Pattern NO_COLUMN =
            Pattern.compile("(?is).*(column .* not found|does not have a column|column .* does not exist).*");
    /** Also matches the list of signatures that follows the message, which is removed because it does not help. */
    private static final Pattern SUM_OF_TEXT =
            Pattern.compile("(No function matches [^\n]*'(?:sum|avg)\\(VARCHAR\\)'[^\n]*)(?:\n +[^\n]*)*+");

    private static final String TEXT_COLUMN_HINT =
            "A column of a CSV file is text unless it has only plain numbers. Declare it as a"
                    + " number under the table's `columns`: a value that does not fit is then shown with its line.";

    private DuckDbErrors() {}

    static GalenaException translate(SQLException fault) {
        String text = String.valueOf(fault.getMessage());
        Matcher parts = TYPE_AND_MESSAGE.matcher(text);
        if (!parts.matches()) {
            return new GalenaException(ErrorCode.INTERNAL, text, fault);
        }
        String message = parts.group(2).strip().replace("\n\t", "\n  ");
        ErrorCode code = code(parts.group(1), message);
        if (code == ErrorCode.LIMIT_EXCEEDED) {
            message = "Out of memory: " + message.lines().findFirst().orElse("") + " Raise `memory` in galena.yaml.";
        }
        if (message.startsWith("Division by zero")) {
            // DuckDB advises a setting that users cannot change.
            message = "Division by zero. Write nullif(divisor, 0) to get NULL instead.";
        }
        Matcher candidates = SUM_OF_TEXT.matcher(message);
        if (candidates.lookingAt()) {
            message = candidates.group(1) + "\n" + TEXT_COLUMN_HINT + message.substring(candidates.end());
        }
        return new GalenaException(code, code == ErrorCode.CANCELLED ? Cancellation.MESSAGE : message, fault);
    }

    private static ErrorCode code(String errorType, String message) {
        return switch (errorType) {
            case "Parser", "Syntax" -> ErrorCode.SYNTAX_ERROR;
            case "Catalog" ->
                message.contains("Function with name")
                        ? ErrorCode.UNKNOWN_FUNCTION
                        : message.startsWith("Table with name") ? ErrorCode.UNKNOWN_TABLE : ErrorCode.INVALID_QUERY;
            case "Binder" -> NO_COLUMN.matcher(message).matches() ? ErrorCode.UNKNOWN_COLUMN : ErrorCode.INVALID_QUERY;
            case "Not implemented", "Mismatch Type", "Parameter Not Allowed" -> ErrorCode.INVALID_QUERY;
            case "Permission" -> ErrorCode.NOT_ALLOWED;
            case "INTERRUPT", "Interrupt" -> ErrorCode.CANCELLED;
            case "Out of Memory" -> ErrorCode.LIMIT_EXCEEDED;
            case "IO" -> ErrorCode.STORAGE;
            case "INTERNAL", "FATAL" -> ErrorCode.INTERNAL;
            default -> ErrorCode.INVALID_VALUE;
        };
    }
}
