package dev.galena.server.postgres.wire;

import dev.galena.sql.ErrorCode;

/** The SQLSTATE codes that this port sends. */
public enum SqlState {
    SUCCESS("00000"),
    WARNING("01000"),
    PROTOCOL_VIOLATION("08P01"),
    NOT_SUPPORTED("0A000"),
    DATA_EXCEPTION("22000"),
    OUT_OF_RANGE("22003"),
    TIME_OVERFLOW("22008"),
    INVALID_ENCODING("22021"),
    INVALID_PARAMETER("22023"),
    INVALID_TEXT("22P02"),
    INVALID_BINARY("22P03"),
    UNIQUE_VIOLATION("23505"),
    ACTIVE_TRANSACTION("25001"),
    NO_TRANSACTION("25P01"),
    FAILED_TRANSACTION("25P02"),
    STALLED("25P03"),
    UNKNOWN_STATEMENT("26000"),
    NOT_AUTHORIZED("28000"),
    WRONG_PASSWORD("28P01"),
    UNKNOWN_PORTAL("34000"),
    UNKNOWN_SAVEPOINT("3B001"),
    TRY_AGAIN("40001"),
    INVALID_STATEMENT("42000"),
    NO_PRIVILEGE("42501"),
    SYNTAX_ERROR("42601"),
    UNKNOWN_COLUMN("42703"),
    UNKNOWN_OBJECT("42704"),
    UNKNOWN_FUNCTION("42883"),
    UNKNOWN_TABLE("42P01"),
    UNKNOWN_PARAMETER("42P02"),
    DUPLICATE_PORTAL("42P03"),
    DUPLICATE_STATEMENT("42P05"),
    NO_RESOURCES("53000"),
    TOO_MANY_CONNECTIONS("53300"),
    LIMIT_EXCEEDED("54000"),
    WRONG_STATE("55000"),
    FIXED_SETTING("55P02"),
    CANCELLED("57014"),
    SHUTDOWN("57P01"),
    IO_ERROR("58030"),
    MISSING_FILE("58P01"),
    BAD_CONFIGURATION("F0000"),
    INTERNAL("XX000");

    private final String code;

    SqlState(String code) {
        this.code = code;
    }

    public String code() {
        return code;
    }

    static SqlState of(ErrorCode code) {
        return switch (code) {
            case INVALID_MODEL -> BAD_CONFIGURATION;
            case INVALID_ARGUMENT -> INVALID_PARAMETER;
            case UNKNOWN_CUBE, UNKNOWN_TABLE -> UNKNOWN_TABLE;
            case SYNTAX_ERROR -> SYNTAX_ERROR;
            case UNKNOWN_COLUMN -> UNKNOWN_COLUMN;
            case UNKNOWN_FUNCTION -> UNKNOWN_FUNCTION;
            case INVALID_QUERY -> INVALID_STATEMENT;
            case NOT_SUPPORTED -> NOT_SUPPORTED;
            case NOT_ALLOWED, FORBIDDEN -> NO_PRIVILEGE;
            case INVALID_VALUE -> DATA_EXCEPTION;
            case TOO_LARGE, LIMIT_EXCEEDED -> LIMIT_EXCEEDED;
            case CANCELLED, TIMED_OUT -> CANCELLED;
            case BUSY -> NO_RESOURCES;
            case UNAUTHENTICATED -> WRONG_PASSWORD;
            case THROTTLED -> NOT_AUTHORIZED;
            case NOT_FOUND -> UNKNOWN_OBJECT;
            case SOURCE_MISSING, SOURCE_VANISHED -> MISSING_FILE;
            case SOURCE_UNREADABLE, STORAGE, CLUSTER -> IO_ERROR;
            case SOURCE_CHANGING, CONFLICT -> TRY_AGAIN;
            case DUPLICATE_KEY -> UNIQUE_VIOLATION;
            case SEALED -> WRONG_STATE;
            case INTERNAL -> INTERNAL;
        };
    }
}
