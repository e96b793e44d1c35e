package dev.galena.lake.s3;

import dev.galena.sql.GalenaException;
import dev.galena.storage.RemoteFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Streams one version of an object. If the connection breaks, it asks for the rest. It fails with {@code
 * SOURCE_CHANGING} on finding another version, and with the SDK's {@code NoSuchKeyException} on finding none.
 */
final class ObjectReader extends InputStream {
    private static final long WHOLE = Long.MAX_VALUE;
    private static final long PAUSE_MILLISECONDS = 50;

    private final Bucket bucket;
    private final String key;
    private final String uri;
    private String version;
    private long position;
    private long end;
    private @Nullable ResponseInputStream<GetObjectResponse> body;

    /** Reads the bytes from {@code start} to before {@code end}. An empty version stands for the first one found. */
    ObjectReader(Bucket bucket, String key, String uri, String version, long start, long end) {
        this.bucket = bucket;
        this.key = key;
        this.uri = uri;
        this.version = version;
        position = start;
        this.end = end;
    }

    static ObjectReader whole(Bucket bucket, String key, String uri, String version) {
        return new ObjectReader(bucket, key, uri, version, 0, WHOLE);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        for (int attempt = 1; position < end; attempt++) {
            InputStream open = body == null ? open() : body;
            try {
                int count = position == end ? -1 : open.read(buffer, offset, (int) Math.min(length, end - position));
                if (count < 0 && position < end) {
                    throw new EOFException("The answer ended early");
                }
                position += Math.max(0, count);
                return count;
            } catch (IOException broken) {
                close();
                if (attempt >= bucket.attempts()) {
                    throw SdkClientException.create(String.valueOf(broken.getMessage()), broken);
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLISECONDS * attempt));
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException();
                }
            }
        }
        return -1;
    }

    private InputStream open() throws IOException {
        boolean ranged = end != WHOLE;
        ResponseInputStream<GetObjectResponse> opened;
        try {
            opened = bucket.client()
                    .getObject(request -> request.bucket(bucket.name())
                            .key(key)
                            .range(ranged ? "bytes=" + position + "-" + (end - 1) : null));
        } catch (S3Exception fault) {
            throw Bucket.hasStatus(fault, 416) ? changed() : fault;
        }
        body = opened;
        GetObjectResponse answer = opened.response();
        long size = ranged
                ? sizeFromRange(answer)
                : Objects.requireNonNull(answer.contentLength(), "The answer has no length");
        String found = Bucket.version(size, answer.eTag(), answer.lastModified());
        if ((RemoteFile.isChecked(version) && !version.equals(found)) || (ranged && size < end)) {
            throw changed();
        }
        version = found;
        end = Math.min(end, size);
        return opened;
    }

    private long sizeFromRange(GetObjectResponse answer) throws IOException {
        String range = Objects.requireNonNullElse(answer.contentRange(), "");
        if (!range.matches("bytes " + position + "-\\d+/\\d+")) {
            throw new IOException("the server did not send the part of the file that was asked for");
        }
        return Long.parseLong(range.substring(range.indexOf('/') + 1));
    }

    private GalenaException changed() {
        return RemoteFile.changed(uri);
    }

    @Override
    public void close() throws IOException {
        ResponseInputStream<GetObjectResponse> open = body;
        body = null;
        if (open != null && position < end) {
            // Closing would read the rest, to keep the connection.
            open.abort();
        } else if (open != null) {
            open.close();
        }
    }
}
