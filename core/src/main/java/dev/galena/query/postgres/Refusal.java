package dev.galena.query.postgres;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.List;

/** The errors for SQL that cannot be given PostgreSQL's meaning. */
final class Refusal {
    private Refusal() {}

    static GalenaException of(String what, String wayOut) {
        return new GalenaException(
                ErrorCode.NOT_SUPPORTED,
                ("Galena cannot give PostgreSQL's meaning to " + what + ". " + wayOut).strip());
    }

    static GalenaException ofCall(String function, List<Typed> arguments) {
        return new GalenaException(
                ErrorCode.UNKNOWN_FUNCTION,
                "There is no " + function + "(" + Sql.list(arguments, Typed::typeName)
                        + ") on the PostgreSQL port. Cast the arguments to other types.");
    }

    /** For a value that PostgreSQL refuses too. */
    static GalenaException invalid(String text, String type) {
        return new GalenaException(ErrorCode.INVALID_VALUE, "\"" + text + "\" is not a valid " + type + ".");
    }
}
