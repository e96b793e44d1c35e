package dev.galena.model.yaml;

import dev.galena.model.LocatedText;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in <code>${NAME}</code> from the environment, or else from the system property of that name.
 * <code>$${NAME}</code> stands for that text itself, with one dollar sign.
 */
final class Variables {
    private static final Pattern REFERENCE = Pattern.compile("\\$(\\$?)\\{([A-Za-z_]\\w*)}");

    private Variables() {}

    static LocatedText expand(LocatedText text) {
        String expanded = REFERENCE
                .matcher(text.value())
                .replaceAll(reference -> Matcher.quoteReplacement(
                        isEscaped(reference) ? reference.group().substring(1) : value(reference, text)));
        return new LocatedText(expanded, text.position());
    }

    /** The values of the variables that a text names. */
    static List<String> values(LocatedText text) {
        return REFERENCE
                .matcher(text.value())
                .results()
                .filter(reference -> !isEscaped(reference))
                .map(reference -> value(reference, text))
                .toList();
    }

    private static boolean isEscaped(MatchResult reference) {
        return !reference.group(1).isEmpty();
    }

    private static String value(MatchResult reference, LocatedText text) {
        String name = reference.group(2);
        return Optional.ofNullable(System.getenv(name))
                .or(() -> Optional.ofNullable(System.getProperty(name)))
                .orElseThrow(() -> text.position()
                        .error("The environment variable " + name + " is not set. Set it where Galena runs."));
    }
}
