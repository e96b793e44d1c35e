package dev.galena.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value from galena.yaml that can only be checked later, against the data. */
public record LocatedText(String value, YamlPosition position) {
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]+)\"");

    /** In a value of several lines, the line that holds the first name that a message quotes. */
    YamlPosition positionOfNameIn(String message) {
        Matcher name = QUOTED.matcher(message);
        Matcher place = Pattern.compile(name.find() ? "(?<!\\w)" + Pattern.quote(name.group(1)) + "(?!\\w)" : "^")
                .matcher(value);
        long linesBefore = place.find()
                ? value.substring(0, place.start())
                        .chars()
                        .filter(letter -> letter == '\n')
                        .count()
                : 0;
        return new YamlPosition(position.file(), position.line() + (int) linesBefore);
    }
}
