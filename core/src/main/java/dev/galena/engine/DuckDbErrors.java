package dev.galena.engine;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives DuckDB's errors a code. */
final class DuckDbErrors {
    private static final Pattern KIND = Pattern.compile("(?s)^(?:[\\w.]+Exception: )?([A-Za-z ]+) Error: (.*)");
    private static final Pattern NO_COLUMN =
            Pattern.compile("(?is).*(column .* not found|does not have a column|column .* does not exist).*");
    /** With the list of signatures that follows it, which is of no help. */
    private static final Pattern SUM_OF_TEXT =
            Pattern.compile("(No function matches [^\n]*'(?:sum|avg)\\(VARCHAR\\)'[^\n]*)(?:\n +[^\n]*)*+");

    private static final String WHY_TEXT =
            "A column of a CSV file is text unless it has only plain numbers. Declare it as a"
                    + " number under the table's `columns`: a value that does not fit is then shown with its line.";

    private DuckDbErrors() {}

    static GalenaException translate(SQLException fault) {
        String text = String.valueOf(fault.getMessage());
        Matcher parts = KIND.matcher(text);
        if (!parts.matches()) {
            return new GalenaException(ErrorCode.INTERNAL, text, fault);
        }
        String message = parts.group(2).strip().replace("\n\t", "\n  ");
        ErrorCode code = code(parts.group(1), message);
        if (code == ErrorCode.LIMIT_EXCEEDED) {
            message = "Out of memory: " + message.lines().findFirst().orElse("") + " Raise `memory` in galena.yaml.";
        }
        Matcher candidates = SUM_OF_TEXT.matcher(message);
        if (candidates.lookingAt()) {
            message = candidates.group(1) + "\n" + WHY_TEXT + message.substring(candidates.end());
        }
        return new GalenaException(code, code == ErrorCode.CANCELLED ? Cancellation.MESSAGE : message, fault);
    }

    private static ErrorCode code(String kind, String message) {
        return switch (kind) {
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
