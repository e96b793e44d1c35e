package dev.galena.init;

import dev.galena.sql.Sql;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes names that are easy to type, and gives out each only once. */
final class UniqueNames {
    private static final Pattern BETWEEN_WORDS = Pattern.compile(
            "[^\\p{L}\\p{M}\\p{N}]+|(?<=\\p{Ll})(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll}{2})|(?<=\\p{IsHan})(?=[A-Za-z])");

    private final Set<String> taken = new HashSet<>();

    /** Splits a name into lower-case words, at punctuation and at capitals. */
    static List<String> words(String name) {
        return BETWEEN_WORDS
                .splitAsStream(Normalizer.normalize(name, Normalizer.Form.NFC))
                .filter(word -> !word.isEmpty())
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
    }

    static String snake(String name) {
        return String.join("_", words(name));
    }

    /** The singular noun for a table's rows, such as {@code category} for {@code dim_categories}. */
    static String entity(String table) {
        return table.replaceFirst("^((dim|dwd|ods|fact|fct|lookup|tbl|d|t)_)+(?=.)", "")
                .replaceFirst("(?<=.)(_dim|_lookup|表)$", "")
                .replaceFirst("(?<=.)ies$", "y")
                .replaceFirst("(?<=ss|us|ch|x)es$|(?<=[^su])s$", "");
    }

    boolean isTaken(String name) {
        return taken.contains(Sql.fold(name));
    }

    /** Reserves the name and returns it, with a number added if it was taken. */
    String claim(String wanted) {
        String name = wanted;
        for (int number = 2; !taken.add(Sql.fold(name)); number++) {
            name = wanted + (wanted.length() == 1 ? "" : "_") + number;
        }
        return name;
    }
}
