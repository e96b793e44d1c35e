package dev.galena.cli.output;

import dev.galena.server.format.ErrorTranslator;
import dev.galena.server.format.JsonObject;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Tells the user of a failure, and chooses the exit status. */
public final class ErrorReporter {
    public static final int FAILED = 1;
    public static final int WRONG_USAGE = 2;
    /** The exit status that a shell reports for a program that wrote to a closed pipe. */
    public static final int CLOSED_PIPE = 141;

    private ErrorReporter() {}

    public static int report(StandardStreams streams, OutputFormat format, Throwable thrown) {
        if (thrown instanceof StandardStreams.OutputFailure failure) {
            if (failure.isClosedPipe()) {
                return CLOSED_PIPE;
            }
            streams.printError("error: Cannot write the output: " + failure.getMessage());
            return FAILED;
        }
        GalenaException fault = ErrorTranslator.translate(thrown);
        try {
            if (format == OutputFormat.JSON) {
                streams.println(JsonObject.error(fault).toString());
            }
            streams.flush();
        } catch (StandardStreams.OutputFailure failure) {
            report(streams, format, failure);
        }
        return print(streams, "", fault);
    }

    static int status(ErrorCode code) {
        return code.isUsage() ? WRONG_USAGE : FAILED;
    }

    /**
     * Writes the message after its position, or else after a prefix that may be empty. Returns the exit status. Only internal errors get a
     * stack trace, unless the property {@code galena.trace} is set.
     */
    public static int print(StandardStreams streams, String prefix, GalenaException fault) {
        String where = fault.position()
                .map(at -> "line " + at.line() + ", column " + at.column() + ": ")
                .orElse(prefix);
        streams.printError("error: " + where + fault.getMessage());
        if (fault.code() == ErrorCode.INTERNAL || Boolean.getBoolean("galena.trace")) {
            StringWriter trace = new StringWriter();
            fault.printStackTrace(new PrintWriter(trace));
            streams.printError(trace.toString().replace("\t", "    "));
        }
        return status(fault.code());
    }
}
