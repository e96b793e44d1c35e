package dev.galena.model;

import java.util.Objects;

/** Valid SQL that Galena cannot put in a cube's terms. A query then goes to the source, with this as the reason. */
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
