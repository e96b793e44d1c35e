package dev.galena.cli.output;

import dev.galena.server.format.LabelledList;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * A command's standard input, output and error, in UTF-8. Results go to the output; progress and errors go to standard
 * error.
 */
public final class StandardStreams {
    private static final String ERASE_LINE = "\r\033[K";

    private final InputStream input;
    private final Writer output;
    private final PrintWriter errors;
    private final TerminalCapabilities capabilities;
    private boolean progressShown;

    /** Thrown when standard output cannot be written. It ends the command. */
    public static final class OutputFailure extends UncheckedIOException {
        private static final long serialVersionUID = 1L;

        OutputFailure(IOException cause) {
            super(cause.getMessage(), cause);
        }

        boolean isClosedPipe() {
            return "Broken pipe".equals(getMessage());
        }
    }

    /** Creates streams whose input and output are not terminals, and that use no colour. */
    public StandardStreams(InputStream input, OutputStream output, OutputStream errors, boolean showsProgress) {
        this(input, output, errors, new TerminalCapabilities(false, false, showsProgress, false));
    }

    public StandardStreams(
            InputStream input, OutputStream output, OutputStream errors, TerminalCapabilities capabilities) {
        this.input = input;
        this.output = new BufferedWriter(new OutputStreamWriter(output, StandardCharsets.UTF_8), 1 << 16);
        this.errors = new PrintWriter(errors, true, StandardCharsets.UTF_8);
        this.capabilities = capabilities;
    }

    /** Returns streams that have no input and discard all output. */
    public static StandardStreams silent() {
        return new StandardStreams(
                InputStream.nullInputStream(), OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false);
    }

    public TerminalCapabilities capabilities() {
        return capabilities;
    }

    /** Returns the text in a style if standard output takes colour, and otherwise unchanged. */
    public String styled(TextStyle style, String text) {
        return capabilities.coloursOutput() ? style.apply(text) : text;
    }

    public InputStream input() {
        return input;
    }

    Writer output() {
        clearProgress();
        return output;
    }

    /** Prints a line as it is. Text that comes from data must have been escaped with {@link TerminalText}. */
    public void println(String line) {
        try {
            output().append(line).append('\n');
        } catch (IOException fault) {
            throw new OutputFailure(fault);
        }
    }

    /** Prints a message that may quote data, with its control characters escaped. */
    public void printEscaped(String message) {
        println(TerminalText.escapeLines(message));
    }

    /** Prints items beside an indented label, and wraps lines between items. Prints nothing if there are no items. */
    public void printList(String label, List<String> items) {
        LabelledList.lines(label, items, TerminalText::width).forEach(this::printEscaped);
    }

    public void flush() {
        try {
            output.flush();
        } catch (IOException fault) {
            throw new OutputFailure(fault);
        }
    }

    /** Writes an error, a warning or a note to standard error, with its control characters escaped. */
    public void printError(String message) {
        clearProgress();
        String text = TerminalText.escapeLines(message);
        errors.println(
                capabilities.coloursErrors()
                        ? text.replaceFirst("^error:", TextStyle.RED.apply("$0"))
                                .replaceFirst("^(warning|note):", TextStyle.YELLOW.apply("$0"))
                        : text);
    }

    /**
     * Replaces the progress line. Line wrapping is off while it is written, since a wrapped line could not be erased.
     */
    public synchronized void showProgress(String line) {
        if (capabilities.progress()) {
            errors.print(ERASE_LINE + "\033[?7l" + TerminalText.escape(line) + "\033[?7h");
            errors.flush();
            progressShown = true;
        }
    }

    public synchronized void clearProgress() {
        if (progressShown) {
            errors.print(ERASE_LINE);
            errors.flush();
            progressShown = false;
        }
    }
}
