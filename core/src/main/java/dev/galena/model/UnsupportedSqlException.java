package dev.galena.model;

import java.util.Objects;

/** Thrown for valid SQL that no cube can express. A query then runs on the source, with the message as the reason. */
public final class UnsupportedSqlException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnsupportedSqlException(String reason) {
        super(reason, null, false, false);
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}
