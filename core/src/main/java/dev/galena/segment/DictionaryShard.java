package dev.galena.segment;

import dev.galena.catalog.StoredFile;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One of a power of two of parts of a dictionary, by the hash of a value. A file's name tells whose entries it holds,
 * so a dictionary may have files of several widths. Part of the storage format.
 */
public record DictionaryShard(int number, int of) {
    static final DictionaryShard WHOLE = new DictionaryShard(0, 1);

    private static final Pattern NAME = Pattern.compile("dictionary-(\\d+)-of-(\\d+)\\.parquet");

    public static List<DictionaryShard> all(int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> new DictionaryShard(number, count))
                .toList();
    }

    static DictionaryShard of(StoredFile file) {
        Matcher name = NAME.matcher(file.name());
        return name.matches()
                ? new DictionaryShard(Integer.parseInt(name.group(1)), Integer.parseInt(name.group(2)))
                : WHOLE;
    }

    /** SQL for the shard of a text. DuckDB's own hash may change between versions, and a value would then get a second number. */
    public static String numberOf(String value, int count) {
        return count == 1 ? "0" : "md5_number_lower(" + value + ") % " + count;
    }

    String fileName() {
        return of == 1 ? "dictionary.parquet" : "dictionary-" + number + "-of-" + of + ".parquet";
    }

    boolean overlaps(DictionaryShard other) {
        int coarser = Math.min(of, other.of);
        return number % coarser == other.number % coarser;
    }
}
