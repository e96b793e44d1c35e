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

/** Reads the characters of text files, strictly. */
public final class TextDecoder {
    private static final int BUFFER_BYTES = 1 << 16;

    /** Makes one text from another. */
    interface Rewrite {
        void apply(Reader original, Writer copy) throws IOException;
    }

    private TextDecoder() {}

    public static boolean isCompressed(Path path) {
        return Sql.fold(path.toString()).endsWith(".gz");
    }

    public static String compression(Path path) {
        return "compression = " + Sql.text(isCompressed(path) ? "gzip" : "none");
    }

    /** A UTF-8 file from after its byte-order mark. */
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

    /** Up to so many characters from the start of a UTF-8 file. */
    static String head(SourceFile file, int characters) {
        try {
            return head(file.local(), characters);
        } catch (IOException fault) {
            throw explain(file, fault);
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
     * Downloads and crashed writers leave zeros where the rest of a file was to go. An archive is read through, since
     * DuckDB ignores its checksum.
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
            throw explain(file, fault);
        }
    }

    /** Writes the UTF-8 copy that is a file's local path. It appears whole, and only if the check passes. */
    public static void transcode(Path original, Charset encoding, SourceFile file, Runnable check) {
        if (isPlainlyUtf8(original, encoding)) {
            throw SourceErrors.unreadable(
                    file.location(),
                    "it is UTF-8 text, which `encoding: " + encoding + "` would garble. Save all of the table's files"
                            + " alike, or make a table for each encoding, and a `union` of those.");
        }
        copy(original, encoding, file, Reader::transferTo, check);
    }

    /** A few Chinese characters can be valid UTF-8 by chance, and so can UTF-16, which has NULs to show for it. */
    private static boolean isPlainlyUtf8(Path path, Charset declared) {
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

    /** Writes a file's local path from the text of another. It appears whole, and only if the check passes. */
    static void copy(Path original, Charset encoding, SourceFile file, Rewrite rewrite, Runnable check) {
        Path partial = file.local().resolveSibling("." + UUID.randomUUID());
        try {
            Files.createDirectories(partial.getParent());
            try {
                try (InputStream input = Files.newInputStream(original);
                        Reader reader = decode(input, original, encoding);
                        Writer writer = Files.newBufferedWriter(partial)) {
                    rewrite.apply(reader, writer);
                } catch (CharacterCodingException
                        | java.io.EOFException
                        | java.util.zip.ZipException
                        | CsvRowReader.RowTooLongException
                        | NoSuchFileException fault) {
                    throw explain(file.at(original), encoding, fault);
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

    static GalenaException explain(SourceFile file, IOException fault) {
        return explain(file, StandardCharsets.UTF_8, fault);
    }

    private static GalenaException explain(SourceFile file, Charset encoding, IOException fault) {
        return fault instanceof CharacterCodingException
                ? undeclared(file, firstBadLine(file.local(), encoding) + " is not " + encoding + " text.")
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

    /** For text in an encoding that the model does not name. */
    static GalenaException undeclared(SourceFile file, String problem) {
        return SourceErrors.unclear(
                file.location(),
                problem + " Give the file's encoding in the table's `csv` settings, such as `encoding: GB18030`, UTF-16"
                        + " or ISO-8859-1.",
                new MissingCsvSetting("encoding"));
    }
}
