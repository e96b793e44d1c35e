package dev.galena.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A response body that is buffered while it is small, and streamed once it grows. An error that occurs while it is
 * still buffered gets its proper HTTP status.
 */
public final class StreamedResponse extends OutputStream {
    private static final int BUFFER_BYTES = 1 << 18;

    private final Context context;
    private final String contentType;
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private final Writer writer = new OutputStreamWriter(this, UTF_8);
    private @Nullable OutputStream stream;

    public StreamedResponse(Context context, String contentType) {
        this.context = context;
        this.contentType = contentType;
    }

    /** For a body that is text. */
    public Writer writer() {
        return writer;
    }

    @Override
    public void write(int single) throws IOException {
        write(new byte[] {(byte) single});
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        (stream != null ? stream : buffer).write(bytes, offset, length);
        if (stream == null && buffer.size() > BUFFER_BYTES) {
            // The client must be able to tell a truncated body from a complete one. Chunks show that, but after
            // "Connection: close" Jetty uses them only if asked. HTTP/1.0, which proxies still speak, has no chunks, so
            // there a TCP reset shows it.
            context.header("Transfer-Encoding", "chunked");
            new HttpConnection(context).resetOnClose(true);
            stream = context.contentType(contentType).res().getOutputStream();
            buffer.writeTo(stream);
        }
    }

    /** Ends the body. If nothing has been sent, the error is thrown. Otherwise the body itself must report it. */
    public void end(Optional<GalenaException> fault) throws IOException {
        if (stream != null || fault.isEmpty()) {
            writer.flush();
        }
        if (stream != null) {
            stream.flush();
            new HttpConnection(context).resetOnClose(false);
        } else if (fault.isPresent()) {
            throw fault.get();
        } else {
            context.contentType(contentType).result(buffer.toByteArray());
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
}
