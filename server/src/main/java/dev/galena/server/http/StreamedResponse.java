package dev.galena.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A response body that is buffered while it is small, and streamed once it grows. An error that occurs while it is
 * still buffered gets its proper HTTP status.
 */
public final class StreamedResponse extends Writer {
    private static final int BUFFER_CHARACTERS = 1 << 18;

    private final Context context;
    private final String contentType;
    private final StringBuilder buffer = new StringBuilder();
    private @Nullable Writer stream;

    public StreamedResponse(Context context, String contentType) {
        this.context = context;
        this.contentType = contentType;
    }

    @Override
    public void write(char[] characters, int offset, int length) throws IOException {
        if (stream != null) {
            stream.write(characters, offset, length);
        } else if (buffer.append(characters, offset, length).length() > BUFFER_CHARACTERS) {
            // The client must be able to tell a truncated body from a complete one. Chunks show that, but after
            // "Connection: close" Jetty uses them only if asked. HTTP/1.0, which proxies still speak, has no chunks, so
            // there a TCP reset shows it.
            context.header("Transfer-Encoding", "chunked");
            new HttpConnection(context).resetOnClose(true);
            stream = new OutputStreamWriter(
                    context.contentType(contentType).res().getOutputStream(), UTF_8);
            stream.append(buffer);
        }
    }

    /** Ends the body. If nothing has been sent, the error is thrown. Otherwise the body itself must report it. */
    public void end(Optional<GalenaException> fault) throws IOException {
        if (stream != null) {
            stream.flush();
            new HttpConnection(context).resetOnClose(false);
        } else if (fault.isPresent()) {
            throw fault.get();
        } else {
            context.contentType(contentType).result(buffer.toString().getBytes(UTF_8));
        }
    }

    /**
     * Like {@link #end}, for a format that cannot report an error. If part of the body has been sent, an error breaks
     * the connection, so that the client does not take that part for the whole.
     */
    public void endOrDisconnect(Optional<GalenaException> fault) throws IOException {
        if (stream != null && fault.isPresent()) {
            new HttpConnection(context).disconnect();
        } else {
            end(fault);
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
