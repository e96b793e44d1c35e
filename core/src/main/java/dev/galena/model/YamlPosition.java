package dev.galena.model;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** A line of galena.yaml, for error messages. */
public record YamlPosition(Path file, int line) {
    public GalenaException error(String message) {
        return new GalenaException(ErrorCode.INVALID_MODEL, file + ":" + line + ": " + message);
    }

    /**
     * Runs a step on text that was written at this line. An error in that text is rethrown as an error of the model,
     * with the line.
     */
    public <T> T locateErrors(Supplier<T> step) {
        try {
            return step.get();
        } catch (GalenaException fault) {
            throw switch (fault.code()) {
                case SYNTAX_ERROR,
                        UNKNOWN_TABLE,
                        UNKNOWN_COLUMN,
                        UNKNOWN_FUNCTION,
                        INVALID_QUERY,
                        INVALID_VALUE,
                        NOT_ALLOWED -> error(withTypeHint(fault.getMessage()));
                default -> fault;
            };
        }
    }

    /**
     * Adds a hint to DuckDB's list of overloads, which does not explain that one stray word makes a numeric column
     * VARCHAR.
     */
    private static String withTypeHint(String message) {
        String first = message.lines().findFirst().orElse("");
        return first.startsWith("No function matches") && first.contains("VARCHAR")
                ? first + " A column is VARCHAR if any of its values is text, such as n/a. Declare its type under the"
                        + " table's `columns` to find that value, or list it under `nulls` in the `csv` settings."
                : message;
    }
}
