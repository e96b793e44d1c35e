package dev.galena.lake.s3;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.BoundedInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/** Uploads a file to one key. A large file goes in parts, of which each is retried on its own. */
record ObjectWriter(Bucket bucket, String key, Path file) {
    private static final int MAX_PARTS = 10_000;

    void upload() throws IOException {
        long size = Files.size(file);
        if (size <= bucket.partBytes()) {
            bucket.client().putObject(request -> request.bucket(bucket.name()).key(key), part(0, size));
            return;
        }
        String upload = bucket.client()
                .createMultipartUpload(request -> request.bucket(bucket.name()).key(key))
                .uploadId();
        try {
            uploadParts(upload, size);
        } catch (RuntimeException fault) {
            abort(upload, fault);
            throw fault;
        }
    }

    private void uploadParts(String upload, long size) {
        long partBytes = Math.max(bucket.partBytes(), size / MAX_PARTS + 1);
        List<CompletedPart> parts = new ArrayList<>();
        for (long start = 0; start < size; start += partBytes) {
            int number = parts.size() + 1;
            String etag = bucket.client()
                    .uploadPart(
                            request -> request.bucket(bucket.name())
                                    .key(key)
                                    .uploadId(upload)
                                    .partNumber(number),
                            part(start, Math.min(partBytes, size - start)))
                    .eTag();
            parts.add(CompletedPart.builder().partNumber(number).eTag(etag).build());
        }
        bucket.client()
                .completeMultipartUpload(request -> request.bucket(bucket.name())
                        .key(key)
                        .uploadId(upload)
                        .multipartUpload(whole -> whole.parts(parts)));
    }

    /** S3 would otherwise keep the parts, unlisted, and charge for them. */
    private void abort(String upload, RuntimeException cause) {
        RequestPool.ignoreCancellation();
        try {
            bucket.client()
                    .abortMultipartUpload(
                            request -> request.bucket(bucket.name()).key(key).uploadId(upload));
        } catch (SdkException fault) {
            cause.addSuppressed(fault);
        }
    }

    private RequestBody part(long start, long length) {
        return RequestBody.fromContentProvider(
                ContentStreamProvider.fromInputStreamSupplier(() -> open(start, length)),
                length,
                "application/octet-stream");
    }

    private InputStream open(long start, long length) {
        try {
            return BoundedInputStream.builder()
                    .setInputStream(
                            Channels.newInputStream(FileChannel.open(file).position(start)))
                    .setMaxCount(length)
                    .get();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
