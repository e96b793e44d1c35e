package dev.galena.sql;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The exception that Galena throws to its callers. Its message names the offending values and says what to do. */
public final class GalenaException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private @Nullable TextPosition position;

    public GalenaException(ErrorCode code, String message) {
        super(message);
        this.code = code;
    }

    public GalenaException(ErrorCode code, String message, Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    public ErrorCode code() {
        return code;
    }

    /** Where in the statement a syntax error lies, if the parser said so. */
    public Optional<TextPosition> position() {
        return Optional.ofNullable(position);
    }

    /** The same error at a position. */
    public GalenaException at(TextPosition where) {
        GalenaException placed = new GalenaException(code, getMessage(), this);
        placed.position = where;
        return placed;
    }

    /** The same error without DuckDB's excerpt of the SQL, for a statement that the user did not write. */
    public GalenaException withoutExcerpt() {
        return new GalenaException(code, getMessage().replaceAll("(?s)\\s*LINE \\d+:.*", ""), this);
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}
