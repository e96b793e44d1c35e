package dev.galena.source;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/** Makes the errors about source files. */
public final class SourceErrors {
    private static final int LONGEST_DETAIL = 600;

    private SourceErrors() {}

    public static GalenaException unreadable(String location, String problem) {
        return new GalenaException(ErrorCode.SOURCE_UNREADABLE, "Cannot read " + location + ": " + problem);
    }

    public static GalenaException unreadable(String location, IOException fault) {
        if (fault instanceof NoSuchFileException) {
            return changing(location);
        }
        if (fault instanceof java.nio.file.AccessDeniedException) {
            return unreadable(location, "permission denied.");
        }
        if (fault instanceof java.util.zip.ZipException) {
            return unreadable(
                    location, "it is not a whole gzip archive (" + fault.getMessage() + "). Replace the file.");
        }
        return unreadable(
                location, fault instanceof java.io.EOFException ? "the file is cut short." : fault.getMessage() + ".");
    }

    /** For a file that can be read once the model says how. */
    public static GalenaException unclear(String location, String problem, MissingCsvSetting setting) {
        return new GalenaException(ErrorCode.SOURCE_UNREADABLE, "Cannot read " + location + ": " + problem, setting);
    }

    public static GalenaException unreadable(String location, GalenaException fault, String advice) {
        return new GalenaException(
                ErrorCode.SOURCE_UNREADABLE,
                ("Cannot read " + location + ": " + detail(fault) + " " + advice).strip(),
                fault);
    }

    /** DuckDB's message about a file, without its advice on options that the model does not have. */
    public static String detail(GalenaException fault) {
        String detail = fault.getMessage()
                .replaceAll(
                        "(?s)\\s*(Possible (fix|Solution)|LINE \\d+:|\n  file = |Try auto-detecting|Try setting).*", "")
                .replaceAll("(Original Line: .{200}).+", "$1...")
                .replaceAll(" when casting from source column \\S+", "")
                .replaceAll("\\s*\n\\s*", "; ");
        if (detail.length() > LONGEST_DETAIL) {
            detail = detail.substring(0, LONGEST_DETAIL) + "...";
        }
        return detail.endsWith(".") ? detail : detail + ".";
    }

    public static GalenaException changing(String location) {
        return new GalenaException(
                ErrorCode.SOURCE_CHANGING,
                location + " changed while it was read. Try again when it is complete, or have writers use a `ready`"
                        + " marker or a name that starts with _ until then.");
    }

    /** Whether a file's content could have caused a fault. */
    public static boolean mayComeFromData(GalenaException fault) {
        return fault.code() != ErrorCode.CANCELLED
                && fault.code() != ErrorCode.CLUSTER
                && fault.code() != ErrorCode.SOURCE_CHANGING
                && fault.code() != ErrorCode.LIMIT_EXCEEDED;
    }
}
