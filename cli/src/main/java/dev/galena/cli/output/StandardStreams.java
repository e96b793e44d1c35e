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

/** A command's three streams, in UTF-8. Results go to the output; progress and errors do not. */
public final class StandardStreams {
    private static final String ERASE_LINE = "\r\033[K";

    private final InputStream input;
    private final Writer output;
    private final PrintWriter errors;
    private final TerminalCapabilities capabilities;
    private boolean progressShown;

    /** The output cannot be written, so the command has no reason to go on. */
    public static final class OutputFailure extends UncheckedIOException {
        private static final long serialVersionUID = 1L;

        OutputFailure(IOException cause) {
            super(cause.getMessage(), cause);
        }

        boolean isClosedPipe() {
            return "Broken pipe".equals(getMessage());
        }
    }

    /** One without a keyboard or colour. */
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

    /** One that reads nothing, and shows nothing. */
    public static StandardStreams silent() {
        return new StandardStreams(
                InputStream.nullInputStream(), OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false);
    }

    public TerminalCapabilities screen() {
        return capabilities;
    }

    /** Text for the output, in a style if that is a terminal which takes colour. */
    public String paint(TextStyle style, String text) {
        return capabilities.coloursOutput() ? style.apply(text) : text;
    }

    public InputStream input() {
        return input;
    }

    Writer output() {
        clearProgress();
        return output;
    }

    /** Prints a line as it is; text from data must have been through {@link TerminalText}. */
    public void println(String line) {
        try {
            output().append(line).append('\n');
        } catch (IOException fault) {
            throw new OutputFailure(fault);
        }
    }

    /** Prints a message, which may quote data. */
    public void say(String message) {
        println(TerminalText.escapeLines(message));
    }

    /** Prints items beside an indented label, wrapping between them; nothing if there are none. */
    public void sayList(String label, List<String> items) {
        LabelledList.lines(label, items, TerminalText::width).forEach(this::say);
    }

    public void flush() {
        try {
            output.flush();
        } catch (IOException fault) {
            throw new OutputFailure(fault);
        }
    }

    public void warn(String message) {
        clearProgress();
        String text = TerminalText.escapeLines(message);
        errors.println(
                capabilities.coloursErrors()
                        ? text.replaceFirst("^error:", TextStyle.RED.apply("$0"))
                                .replaceFirst("^(warning|note):", TextStyle.YELLOW.apply("$0"))
                        : text);
    }

    /** Replaces the line of progress. Wrapping is off meanwhile, since a wrapped line could not be erased. */
    public synchronized void progress(String line) {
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
