package dev.galena.server.worker;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.TextPosition;
import java.util.Optional;

/** A {@link GalenaException} in the form in which the worker sends it to the server. */
record WorkerFailure(ErrorCode code, String message, Optional<TextPosition> position) {
    /** Messages are truncated, since a statement can put a value of any size into its error. */
    private static final int MAX_MESSAGE_LENGTH = 20_000;

    WorkerFailure(ErrorCode code, String message) {
        this(code, message, Optional.empty());
    }

    static WorkerFailure of(GalenaException fault) {
        String message = fault.getMessage();
        return new WorkerFailure(
                fault.code(),
                message.length() > MAX_MESSAGE_LENGTH ? message.substring(0, MAX_MESSAGE_LENGTH) + "…" : message,
                fault.position());
    }

    GalenaException toException() {
        GalenaException fault = new GalenaException(code, message);
        return position.map(fault::at).orElse(fault);
    }
}
