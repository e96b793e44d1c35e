package dev.galena.source.text;

import dev.galena.source.MissingCsvSetting;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import java.util.zip.GZIPInputStream;

/**
 * Decodes text files, and writes their UTF-8 copies. The encoding is the declared one or UTF-8, and is never guessed.
 * Bytes that do not fit it are an error.
 */
final class TextDecoder {
    private static final int BUFFER_BYTES = 1 << 16;

    /** Writes a copy from the text of its original. */
    interface Transform {
        void apply(Reader original, Writer copy) throws IOException;
    }

    private TextDecoder() {}

    static boolean isCompressed(Path path) {
        return Sql.fold(path.toString()).endsWith(".gz");
    }

    static String compression(Path path) {
        return "compression = " + Sql.text(isCompressed(path) ? "gzip" : "none");
    }

    /** Opens a UTF-8 file, and skips its byte-order mark. */
    static Reader open(SourceFile file) throws IOException {
        InputStream input = Files.newInputStream(file.local());
        try {
            Reader reader = decode(input, file.local(), StandardCharsets.UTF_8);
            reader.mark(1);
            if (reader.read() != '\uFEFF') {
                reader.reset();
            }
            return reader;
        } catch (IOException fault) {
            input.close();
            throw fault;
        }
    }

    /** The start of a UTF-8 file, with any byte-order mark. */
    static String head(SourceFile file, int characters) {
        try {
            return head(file.local(), characters);
        } catch (IOException fault) {
            throw toError(file, fault);
        }
    }

    private static String head(Path path, int characters) throws IOException {
        try (InputStream input = Files.newInputStream(path);
                Reader reader = decode(input, path, StandardCharsets.UTF_8)) {
            char[] buffer = new char[characters];
            int length = 0;
            for (int count = 0; count >= 0 && length < characters; ) {
                length += count;
                count = reader.read(buffer, length, characters - length);
            }
            return new String(buffer, 0, length);
        }
    }

    /**
     * Refuses a file that ends in a zero byte: downloads and crashed writers leave zeros where the rest was to go. A
     * gzip file is read to its end, since DuckDB ignores its checksum.
     */
    static void requireFinished(SourceFile file) {
        try (InputStream stored = Files.newInputStream(file.local());
                InputStream input = unpack(stored, file.local())) {
            if (!isCompressed(file.local())) {
                input.skipNBytes(Math.max(0, Files.size(file.local()) - 1));
            }
            byte[] buffer = new byte[BUFFER_BYTES];
            int last = -1;
            for (int count = input.read(buffer); count > 0; count = input.read(buffer)) {
                last = buffer[count - 1];
            }
            if (last == 0) {
                throw SourceErrors.unreadable(
                        file.location(), "it ends in zero bytes, so it is half written. Replace the file.");
            }
        } catch (IOException fault) {
            throw toError(file, fault);
        }
    }

    /** Writes a UTF-8 copy of the original to the file's local path, as {@link #copy} does. */
    static void transcode(Path original, Charset encoding, SourceFile file, Runnable check) {
        if (isClearlyUtf8(original, encoding)) {
            throw SourceErrors.unreadable(
                    file.location(),
                    "it is UTF-8 text, which `encoding: " + encoding + "` would garble. Save all of the table's files"
                            + " alike, or make a table for each encoding, and a `union` of those.");
        }
        copy(original, encoding, file, Reader::transferTo, check);
    }

    /**
     * Whether the declared encoding is surely wrong for a file. Decoding would not show that, since ISO-8859-1 and
     * others accept any bytes. A few Chinese characters can be valid UTF-8 by chance, so several are needed. UTF-16 can
     * be valid too, but has NULs.
     */
    private static boolean isClearlyUtf8(Path path, Charset declared) {
        try {
            String head = head(path, BUFFER_BYTES);
            int enough = declared.canEncode() && declared.newEncoder().maxBytesPerChar() == 1 ? 1 : 5;
            return head.indexOf('\0') < 0
                    && (head.startsWith("\uFEFF")
                            || head.chars()
                                            .filter(character -> character > 127)
                                            .distinct()
                                            .count()
                                    >= enough);
        } catch (IOException notUtf8) {
            return false;
        }
    }

    /** Writes a copy of the original to the file's local path. It appears atomically, and only if the check passes. */
    static void copy(Path original, Charset encoding, SourceFile file, Transform transform, Runnable check) {
        Path partial = file.local().resolveSibling("." + UUID.randomUUID());
        try {
            Files.createDirectories(partial.getParent());
            try {
                try (InputStream input = Files.newInputStream(original);
                        Reader reader = decode(input, original, encoding);
                        Writer writer = Files.newBufferedWriter(partial)) {
                    transform.apply(reader, writer);
                } catch (CharacterCodingException
                        | java.io.EOFException
                        | java.util.zip.ZipException
                        | CsvRowReader.RowTooLongException
                        | NoSuchFileException fault) {
                    throw toError(file.at(original), encoding, fault);
                }
                try (FileChannel channel = FileChannel.open(partial, StandardOpenOption.WRITE)) {
                    channel.force(true);
                }
                check.run();
                Files.move(partial, file.local(), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException fault) {
            throw new GalenaException(
                    ErrorCode.STORAGE,
                    "Cannot write a copy of " + file.location() + " to " + partial.getParent() + ": " + fault,
                    fault);
        }
    }

    private static Reader decode(InputStream input, Path path, Charset encoding) throws IOException {
        return new BufferedReader(new InputStreamReader(unpack(input, path), encoding.newDecoder()));
    }

    static GalenaException toError(SourceFile file, IOException fault) {
        return toError(file, StandardCharsets.UTF_8, fault);
    }

    private static GalenaException toError(SourceFile file, Charset encoding, IOException fault) {
        return fault instanceof CharacterCodingException
                ? needsEncoding(file, firstBadLine(file.local(), encoding) + " is not " + encoding + " text.")
                : SourceErrors.unreadable(file.location(), fault);
    }

    private static String firstBadLine(Path path, Charset encoding) {
        try (InputStream input = Files.newInputStream(path);
                LineNumberReader lines = new LineNumberReader(new InputStreamReader(unpack(input, path), encoding))) {
            for (int next = lines.read(); next >= 0; next = lines.read()) {
                if (next == '\uFFFD') {
                    return "line " + (lines.getLineNumber() + 1);
                }
            }
            return "it";
        } catch (IOException unknown) {
            return "it";
        }
    }

    private static InputStream unpack(InputStream input, Path path) throws IOException {
        return isCompressed(path) ? new GZIPInputStream(input, BUFFER_BYTES) : input;
    }

    /** The error for text in an encoding that the model does not name. */
    static GalenaException needsEncoding(SourceFile file, String problem) {
        return SourceErrors.unclear(
                file.location(),
                problem + " Give the file's encoding in the table's `csv` settings, such as `encoding: GB18030`, UTF-16"
                        + " or ISO-8859-1.",
                new MissingCsvSetting("encoding"));
    }
}
