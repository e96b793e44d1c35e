package dev.galena.sql;

import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** The hashes that identify things in the warehouse. They are part of the storage format, so they must never change. */
public final class Digests {
    private Digests() {}

    /** The XXH3-64 hash of the strings, in order. */
    public static long of(List<String> parts) {
        var stream = Hashing.xxh3_64().hashStream();
        parts.forEach(stream::putString);
        return stream.getAsLong();
    }

    /** The same hash as 16 hexadecimal digits, for use as a name or an id. */
    public static String name(List<String> parts) {
        return HexFormat.of().toHexDigits(of(parts));
    }

    public static String name(String... parts) {
        return name(List.of(parts));
    }

    /** The CRC-32C of all the bytes, in hexadecimal. It closes the stream. */
    public static String checksum(InputStream file) throws IOException {
        try (CheckedInputStream bytes = new CheckedInputStream(file, new CRC32C())) {
            bytes.transferTo(OutputStream.nullOutputStream());
            return HexFormat.of().toHexDigits((int) bytes.getChecksum().getValue());
        }
    }
}
