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
    /** What a shell reports for any program that wrote to a closed pipe. */
    public static final int CLOSED_PIPE = 141;

    private ErrorReporter() {}

    public static int report(StandardStreams standardStreams, OutputFormat format, Throwable thrown) {
        if (thrown instanceof StandardStreams.OutputFailure failure) {
            if (failure.isClosedPipe()) {
                return CLOSED_PIPE;
            }
            standardStreams.warn("error: Cannot write the output: " + failure.getMessage());
            return FAILED;
        }
        GalenaException fault = ErrorTranslator.explain(thrown);
        try {
            if (format == OutputFormat.JSON) {
                standardStreams.println(JsonObject.error(fault).toString());
            }
            standardStreams.flush();
        } catch (StandardStreams.OutputFailure failure) {
            report(standardStreams, format, failure);
        }
        return warn(standardStreams, "", fault);
    }

    static int status(ErrorCode code) {
        return code.isUsage() ? WRONG_USAGE : FAILED;
    }

    /** Writes the message after a place, which may be empty. Only Galena's own faults come with a stack trace. */
    public static int warn(StandardStreams standardStreams, String place, GalenaException fault) {
        standardStreams.warn("error: " + place + fault.getMessage());
        if (fault.code() == ErrorCode.INTERNAL || Boolean.getBoolean("galena.trace")) {
            StringWriter trace = new StringWriter();
            fault.printStackTrace(new PrintWriter(trace));
            standardStreams.warn(trace.toString().replace("\t", "    "));
        }
        return status(fault.code());
    }
}
