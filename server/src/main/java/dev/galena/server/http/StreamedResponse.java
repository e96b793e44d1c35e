package dev.galena.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A body that is held back while it is small, so that an early fault still gets its status, and streamed after that. */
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
            // A part must not pass for the whole. Jetty sends no chunks unasked after "Connection: close", and
            // HTTP/1.0,
            // which proxies still speak, has none.
            context.header("Transfer-Encoding", "chunked");
            new HttpConnection(context).resetOnClose(true);
            stream = new OutputStreamWriter(
                    context.contentType(contentType).res().getOutputStream(), UTF_8);
            stream.append(buffer);
        }
    }

    /** Ends the body. A fault is thrown if nothing has been sent; else the body must tell of it by itself. */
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

    /** Ends a body that has no place for a fault. One that comes late breaks the connection, so that no client takes a part for the whole. */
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
