package dev.galena.storage;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Makes the copies of {@link RemoteFileSystem#downloadFooters}. */
public final class ParquetFooter {
    /** A Parquet file ends with the length of its footer and four letters. */
    private static final int TRAILER_BYTES = 8;
    /** Most footers fit in this, and so take one request. */
    private static final int FIRST_READ_BYTES = 64 << 10;

    private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

    /** Reads parts of one remote file. */
    @FunctionalInterface
    public interface RangeReader {
        /** Copies the bytes from {@code start} to before {@code end}. */
        void copy(long start, long end, OutputStream target) throws IOException;
    }

    private ParquetFooter() {}

    /** Writes a file with only the footer, or an empty one if the remote file is not Parquet. */
    public static void copy(long size, RangeReader file, Path target) throws IOException {
        try (OutputStream stub = Files.newOutputStream(target)) {
            if (size < TRAILER_BYTES + MAGIC.length) {
                return;
            }
            long tailStart = Math.max(0, size - FIRST_READ_BYTES);
            ByteArrayOutputStream read = new ByteArrayOutputStream();
            file.copy(tailStart, size, read);
            byte[] tail = read.toByteArray();
            if (tail.length != size - tailStart) {
                throw new EOFException("The file is shorter than its " + size + " bytes");
            }
            int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt(tail.length - TRAILER_BYTES);
            // The last letter is not compared, since an encrypted file ends in PARE.
            if (!Arrays.equals(tail, tail.length - MAGIC.length, tail.length - 1, MAGIC, 0, MAGIC.length - 1)
                    || length < 0
                    || length > size - TRAILER_BYTES) {
                return;
            }
            stub.write(MAGIC);
            long footerStart = size - TRAILER_BYTES - length;
            if (footerStart < tailStart) {
                file.copy(footerStart, tailStart, stub);
            }
            int skipped = (int) Math.max(0, footerStart - tailStart);
            stub.write(tail, skipped, tail.length - skipped);
        }
    }
}
