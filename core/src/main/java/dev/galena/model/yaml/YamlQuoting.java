package dev.galena.model.yaml;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes names and values so that galena.yaml reads them back as the same text. */
public final class YamlQuoting {
    private static final Pattern PLAIN = Pattern.compile("(?!(?i:null)$)(?!.*(: | #))[\\p{L}\\p{N}_/.].*(?<![ :])");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\uFEFF\\uFFFE\\uFFFF]");

    private YamlQuoting() {}

    /** A key or value, outside of brackets and braces. */
    public static String scalar(String value) {
        return isPrintable(value) && PLAIN.matcher(value).matches() ? value : quoted(value);
    }

    public static String quoted(String value) {
        if (isPrintable(value)) {
            return "'" + value.replace("'", "''") + "'";
        }
        return value.codePoints()
                .mapToObj(Character::toString)
                .map(character -> isPrintable(character)
                        ? character.replace("\\", "\\\\").replace("\"", "\\\"")
                        : String.format(Locale.ROOT, "\\u%04x", character.codePointAt(0)))
                .collect(Collectors.joining("", "\"", "\""));
    }

    public static String comment(String text) {
        return "# " + UNPRINTABLE.matcher(text).replaceAll(" ");
    }

    public static boolean isPrintable(String value) {
        return !UNPRINTABLE.matcher(value).find();
    }
}
