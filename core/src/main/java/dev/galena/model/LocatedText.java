package dev.galena.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value from galena.yaml with its line, so that an error found later, against the data, can name the line. */
public record LocatedText(String value, YamlPosition position) {
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]+)\"");

    /**
     * The line to blame in a value of several lines: the first that holds the first name quoted in an error message.
     */
    YamlPosition positionOfNameIn(String message) {
        Matcher name = QUOTED.matcher(message);
        Matcher occurrence = Pattern.compile(name.find() ? "(?<!\\w)" + Pattern.quote(name.group(1)) + "(?!\\w)" : "^")
                .matcher(value);
        long linesBefore = occurrence.find()
                ? value.substring(0, occurrence.start())
                        .chars()
                        .filter(letter -> letter == '\n')
                        .count()
                : 0;
        return new YamlPosition(position.file(), position.line() + (int) linesBefore);
    }
}
