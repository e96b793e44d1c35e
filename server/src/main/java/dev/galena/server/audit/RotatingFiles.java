package dev.galena.server.audit;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A series of numbered files, of which the newest grows and the oldest are deleted. None is ever renamed, so processes
 * that append or read at the same time need no lock.
 */
record RotatingFiles(Path folder, String name) {
    private static final long MAX_FILE_BYTES = 8L << 20;
    private static final int MIN_FILES = 4;
    private static final Pattern FILE = Pattern.compile("(\\w+)-(\\d{6,18})\\.jsonl");

    /** Appends whole lines, and keeps the series to about {@code limit} bytes. */
    void append(byte[] lines, long limit) throws IOException {
        long fileBytes = Math.min(MAX_FILE_BYTES, limit / MIN_FILES);
        List<Long> numbers = numbers();
        long newest = numbers.isEmpty() ? 1 : numbers.get(0);
        if (!numbers.isEmpty() && Files.size(file(newest)) + lines.length > fileBytes) {
            newest++;
        }
        for (long number : numbers) {
            if (number <= newest - limit / fileBytes) {
                Files.deleteIfExists(file(number));
            }
        }
        try (OutputStream output = Files.newOutputStream(file(newest), CREATE, APPEND)) {
            if (endsInsideLine(file(newest))) {
                output.write('\n');
            }
            output.write(lines);
        }
    }

    /** So it does after a write to a full disk. */
    private static boolean endsInsideLine(Path file) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "r")) {
            open.seek(Math.max(0, open.length() - 1));
            int last = open.read();
            return last >= 0 && last != '\n';
        }
    }

    List<Path> newestFirst() throws IOException {
        return numbers().stream().map(this::file).toList();
    }

    private List<Long> numbers() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> FILE.matcher(String.valueOf(file.getFileName())))
                    .filter(Matcher::matches)
                    .filter(parts -> parts.group(1).equals(name))
                    .map(parts -> Long.valueOf(parts.group(2)))
                    .sorted(Comparator.reverseOrder())
                    .toList();
        }
    }

    private Path file(long number) {
        return folder.resolve(String.format(Locale.ROOT, "%s-%06d.jsonl", name, number));
    }
}
